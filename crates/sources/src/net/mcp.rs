//! Tools over the Model Context Protocol's HTTP transport, with no session and no stream.

use super::{Reply, Request};
use serde_json::{Value, json};

/// The revisions that start with `initialize`, the newest first. Later clients fall back on them.
const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// Takes a tool's name and arguments. `Err` is shown to the model, which may try again.
pub type Call<'a> = &'a dyn Fn(&str, &Value) -> Result<String, String>;

/// `tools` is the list of their descriptions.
pub fn answer(request: &Request, tools: &Value, call: Call<'_>) -> Reply {
    if request.has_origin {
        return Reply::text(403, "Requests from web pages are refused.\n");
    } else if request.body.is_empty() {
        return Reply::text(405, "Post a JSON-RPC message. There is no stream.\n");
    }
    let Some(message) = serde_json::from_slice::<Value>(&request.body).ok().filter(Value::is_object) else {
        return Reply { status: 400, ..reply(&Value::Null, Err((-32700, "the body is not one JSON object"))) };
    };
    let (Some(id), Some(method), given) = (message.get("id"), message["method"].as_str(), &message["params"]) else {
        return Reply::text(202, "");
    };
    let result = match method {
        "initialize" => Ok(json!({
            "protocolVersion": VERSIONS.into_iter().find(|it| given["protocolVersion"] == *it).unwrap_or(VERSIONS[0]),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "goldtrace", "version": env!("CARGO_PKG_VERSION")},
        })),
        "ping" => Ok(json!({})),
        "tools/list" => Ok(json!({"tools": tools})),
        "tools/call" => {
            let done = call(given["name"].as_str().unwrap_or_default(), &given["arguments"]);
            Ok(json!({"isError": done.is_err(), "content": [{"type": "text", "text": done.unwrap_or_else(|why| why)}]}))
        }
        _ => Err((-32601, "there is no such method")),
    };
    reply(id, result)
}

fn reply(id: &Value, result: Result<Value, (i32, &str)>) -> Reply {
    let body = match result {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err((code, message)) => json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}),
    };
    Reply { status: 200, content_type: "application/json", body: body.to_string() }
}
