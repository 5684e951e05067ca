//! Calls into JavaScript through one threadsafe function, which `lib/core.js` answers.

use std::path::Path;

use napi::{Status, bindgen_prelude::Promise, threadsafe_function::ThreadsafeFunction};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::{
    cli::Shell,
    error::{Code, Error, Result},
    event::{BoxFuture, Listener},
    source::Source,
    types::{FailureCaseStatus, parse_json},
};

/// Takes a request and resolves to `{ value }` or `{ error: { code, message } }`.
pub type Dispatch = ThreadsafeFunction<String, Promise<String>, String, Status, false>;

pub struct Bridge {
    pub dispatch: Dispatch,
    pub is_directory: bool,
    /// Cancelled when JavaScript is gone, as after `worker.terminate()`, and will never answer.
    pub gone: CancellationToken,
}

impl Bridge {
    /// Awaiting each call is what keeps events in order, complete, and in bounded memory.
    async fn ask(&self, request: Value) -> Result<Value> {
        let failed = |cause: String| match request["kind"].as_str().unwrap_or("") {
            "canUseTool" => Error::new(
                Code::Agent,
                format!("`canUseTool` failed, so the call was denied: {cause}"),
            ),
            "loadConfig" | "openQueue" => Error::new(Code::InvalidConfig, cause),
            method => Error::new(Code::Source, format!("The source's {method}() failed: {cause}")),
        };
        let reply = async { self.dispatch.call_async_catch(request.to_string()).await?.await };
        let reply = self.gone.run_until_cancelled(reply).await.ok_or_else(Error::stopped)?;
        let reply = reply.map_err(|cause| failed(cause.reason.clone()))?;
        crate::types::check_value_count(&reply).map_err(&failed)?;
        let mut reply = parse_json(&reply).map_err(|cause| failed(cause.to_string()))?;
        let Some(error) = reply.get("error") else { return Ok(reply["value"].take()) };
        let message = error["message"].as_str().unwrap_or("").to_owned();
        Err(match error["code"] == json!(Code::CaseNotFound) {
            true => Error::new(Code::CaseNotFound, message),
            false => failed(message),
        })
    }

    /// It fails only when Node is shutting down, and then nobody is left to tell.
    fn tell(&self, request: Value) -> BoxFuture<'_, ()> {
        Box::pin(async move { drop(self.ask(request).await) })
    }
}

impl Listener for Bridge {
    fn emit(&self, name: &'static str, arguments: Value) -> BoxFuture<'_, ()> {
        self.tell(json!({ "kind": "emit", "name": name, "arguments": arguments }))
    }

    fn print(&self, line: String) -> BoxFuture<'_, ()> {
        self.tell(json!({ "kind": "print", "line": line }))
    }

    fn watching(&self) -> BoxFuture<'_, ()> {
        self.tell(json!({ "kind": "watching" }))
    }

    fn stderr(&self, data: String) -> BoxFuture<'_, ()> {
        self.tell(json!({ "kind": "stderr", "data": data }))
    }

    fn can_use_tool(&self, name: &str, input: &Value, id: &str) -> BoxFuture<'_, Result<Value>> {
        Box::pin(
            self.ask(
                json!({ "kind": "canUseTool", "name": name, "input": input, "toolUseID": id }),
            ),
        )
    }
}

impl Shell for Bridge {
    fn open_queue(&self, url: &str, name: Option<&str>) -> BoxFuture<'_, Result<()>> {
        let request = json!({ "kind": "openQueue", "url": url, "name": name });
        Box::pin(async { self.ask(request).await.map(drop) })
    }

    fn load_config(&self, path: &Path) -> BoxFuture<'_, Result<Value>> {
        Box::pin(self.ask(json!({ "kind": "loadConfig", "path": path.to_string_lossy() })))
    }
}

impl Source for Bridge {
    fn next(&self) -> BoxFuture<'_, Result<Option<Value>>> {
        Box::pin(async {
            Ok(Some(self.ask(json!({ "kind": "next" })).await?).filter(|it| !it.is_null()))
        })
    }

    fn update(
        &self,
        id: &str,
        status: FailureCaseStatus,
        summary: Option<Value>,
    ) -> BoxFuture<'_, Result<()>> {
        let request =
            json!({ "kind": "updateStatus", "id": id, "status": status, "summary": summary });
        Box::pin(async { self.ask(request).await.map(drop) })
    }

    fn abandon_next(&self) -> BoxFuture<'_, ()> {
        self.tell(json!({ "kind": "abandonNext" }))
    }

    fn set_aside(&self, id: &str) -> BoxFuture<'_, ()> {
        self.tell(json!({ "kind": "setAside", "id": id }))
    }

    fn claim_cause(&self, cause: &str, case_id: &str) -> BoxFuture<'_, Result<bool>> {
        let request = json!({ "kind": "claimCause", "cause": cause, "id": case_id });
        Box::pin(async { Ok(self.ask(request).await? != false) })
    }

    fn release_cause(&self, cause: &str, case_id: &str) -> BoxFuture<'_, ()> {
        self.tell(json!({ "kind": "releaseCause", "cause": cause, "id": case_id }))
    }

    fn is_directory(&self) -> bool {
        self.is_directory
    }
}
