package main

import (
	"context"
	"reflect"
)

// answers stands for a callback that returns these values, whatever its parameters.
type answers []any

// call calls a function whose signature differs between releases. It supplies a leading context if one is
// wanted, and blanks for nil arguments and for the parameters after the last argument.
func call(function any, arguments ...any) reflect.Value {
	value := reflect.ValueOf(function)
	signature := value.Type()
	if signature.In(0) == reflect.TypeFor[context.Context]() {
		arguments = append([]any{context.Background()}, arguments...)
	}
	return value.Call(fill(signature.NumIn(), signature.In, arguments))[0]
}

func fill(count int, typeOf func(int) reflect.Type, given []any) []reflect.Value {
	values := make([]reflect.Value, count)
	for i := range values {
		var argument any
		if i < len(given) {
			argument = given[i]
		}
		values[i] = convert(argument, typeOf(i))
	}
	return values
}

func convert(argument any, wanted reflect.Type) reflect.Value {
	switch {
	case wanted.Kind() == reflect.Func && reflect.ValueOf(argument).Kind() != reflect.Func:
		results, _ := argument.(answers)
		return reflect.MakeFunc(wanted, func([]reflect.Value) []reflect.Value {
			return fill(wanted.NumOut(), wanted.Out, results)
		})
	case argument != nil:
		return reflect.ValueOf(argument)
	case wanted.Kind() == reflect.Pointer:
		return reflect.New(wanted.Elem())
	default:
		return reflect.Zero(wanted)
	}
}
