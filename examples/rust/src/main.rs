//! An adapter in Rust. Run: fitlaws check "cmd:cargo run -q --manifest-path examples/rust/Cargo.toml"

use serde_json::{json, Value};
use std::io::{self, BufRead};

/// Stands in for the system's own code. An absent kind is `Value::Null`.
fn covers(have: &Value, want: &Value) -> bool {
    match want.as_array() {
        Some(ids) => ids
            .iter()
            .all(|id| have.as_array().is_some_and(|there| there.contains(id))),
        None => want.as_u64().unwrap_or(0) <= have.as_u64().unwrap_or(0),
    }
}

fn answer(request: &Value) -> Value {
    if request["op"] == "hello" {
        return json!({"name": "rust-example", "operations": ["has_resource"]});
    }
    let mut wanted = request["want"].as_object().into_iter().flatten();
    json!(wanted.all(|(kind, want)| covers(&request["available"][kind], want)))
}

fn main() -> io::Result<()> {
    for line in io::stdin().lock().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let reply = json!({"id": request["id"], "result": answer(&request)});
        println!("{reply}");
    }
    Ok(())
}
