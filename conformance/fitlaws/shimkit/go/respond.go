package shimkit

import (
	"encoding/json"
	"fmt"
)

// request is a line of input, with the fields that every operation has.
type request struct {
	ID       json.RawMessage
	Op       string
	Coverage bool

	line       []byte
	unreadable error
}

func readRequest(line []byte) request {
	it := request{ID: json.RawMessage("null"), line: line}
	it.unreadable = json.Unmarshal(line, &it)
	return it
}

// responder gives the line that answers a request.
type responder func(request) []byte

func (a Adapter) responder() responder {
	table := a.handlers()
	return func(it request) []byte {
		var result, ran []byte
		var err error
		switch handler, meter := table[it.Op], ownMeter(); {
		case it.unreadable != nil:
			err = AdapterErrorf("cannot read the request: %v", it.unreadable)
		case it.Op == "functions" && meter != nil:
			result, err = call(meter.functions, it.line)
		case handler == nil:
			err = AdapterErrorf("unknown operation %q", it.Op)
		case it.Coverage && meter != nil:
			counts, trouble := meter.measure(func() { result, err = call(handler, it.line) })
			if trouble != nil {
				err = AdapterErrorf("cannot measure coverage: %v", trouble)
			}
			encoded, _ := json.Marshal(counts) // numbers always encode
			ran = append([]byte(`,"coverage":`), encoded...)
		default:
			if meter != nil {
				meter.RLock()
				defer meter.RUnlock()
			}
			result, err = call(handler, it.line)
		}
		if err != nil {
			reason, _ := json.Marshal(classify(err)) // two strings always encode
			return fmt.Appendf(nil, `{"id":%s,"error":%s%s}`+"\n", it.ID, reason, ran)
		}
		return fmt.Appendf(nil, `{"id":%s,"result":%s%s}`+"\n", it.ID, result, ran)
	}
}

func call(handler Handler, line []byte) (encoded []byte, err error) {
	defer Recover(&err)
	result, err := handler(line)
	if err != nil {
		return nil, err
	}
	if encoded, err = json.Marshal(result); err != nil {
		return nil, AdapterErrorf("cannot write the result: %v", err)
	}
	return encoded, nil
}
