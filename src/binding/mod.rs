//! The only user of napi. It converts, and decides nothing.
//!
//! Data crosses as JSON text. An error crosses as JSON in a napi error's message, and
//! `lib/convert.js` makes a real `Error` of it.
// The test build has no Node to call the exports.
#![cfg_attr(test, allow(dead_code))]

mod bridge;

use std::sync::{Arc, Mutex};

use bridge::{Bridge, Dispatch};
use napi::{Env, bindgen_prelude::PromiseRaw};
use napi_derive::napi;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    agent::{AgentFixer, FixArguments},
    cli,
    config::{self, Config, FixerConfig, Host},
    controls::Controls,
    error::{Code, Error, Result},
    pipeline::{FixingLoop, LoopContext},
    redact::Redactor,
    source::{DirectorySource, Source, failed_tests, job},
    threads::{blocking, isolated, lock},
    types::{self, drop_nulls, parse_json, read_fields},
};

fn throw(error: Error) -> napi::Error {
    napi::Error::from_reason(json!(error).to_string())
}

fn parse(text: &str, code: Code, name: &str) -> Result<Value> {
    crate::types::check_value_count(text)
        .map_err(|why| Error::new(code, format!("The {name} cannot be read: {why}")))?;
    parse_json(text).map_err(|cause| {
        Error::new(code, format!("The {name} cannot be read: {cause}. Pass plain data."))
    })
}

fn argument<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    read_fields(parse(text, Code::InvalidArgument, name)?)
        .map_err(|it| Error::new(Code::InvalidArgument, format!("The {name} {}", it.problem)))
}

fn promise(
    env: &Env,
    work: impl Future<Output = Result<Value>> + Send + 'static,
) -> napi::Result<PromiseRaw<'_, String>> {
    env.spawn_future(async { isolated(work).await.map(|value| value.to_string()).map_err(throw) })
}

#[napi(catch_unwind)]
pub fn default_config() -> String {
    config::defaults().to_string()
}

#[napi(catch_unwind)]
pub fn generate_id() -> String {
    types::generate_id("fc")
}

/// For the reporter. Resolves to the lines that it should print.
#[napi(catch_unwind)]
pub fn save_run(
    env: &Env,
    report: String,
    options: String,
    host: String,
) -> napi::Result<PromiseRaw<'_, String>> {
    promise(env, async move {
        let (report, host) = (argument(&report, "report")?, argument(&host, "process")?);
        let options = argument(&options, "reporter's `outputDir`, or the config's `redact`")?;
        blocking(move || failed_tests::save(&report, options, &host).map(|it| json!(it))).await?
    })
}

/// The config file that holds for `folder`.
#[napi(catch_unwind)]
pub fn find_config(folder: String) -> Option<String> {
    crate::config::file::find(folder.as_ref()).map(|it| it.to_string_lossy().into_owned())
}

/// Resolves to `{ id, data }` for a queue. Relative artifacts are in `folder`.
#[napi(catch_unwind)]
pub fn pack_job(env: &Env, case: String, folder: String) -> napi::Result<PromiseRaw<'_, String>> {
    promise(env, async {
        blocking(move || {
            job::pack(parse(&case, Code::InvalidCase, "failure case")?, folder.as_ref())
        })
        .await?
    })
}

#[napi(catch_unwind)]
pub fn unpack_job(env: &Env, data: String) -> napi::Result<PromiseRaw<'_, String>> {
    promise(env, async {
        blocking(move || job::unpack(parse(&data, Code::InvalidCase, "job")?)).await?
    })
}

#[derive(Clone)]
enum Engine {
    Cli,
    Loop(Arc<FixingLoop>),
    Fixer(Arc<AgentFixer>),
}

/// The native side of a `FixingLoop` or an `AgentFixer`.
#[napi]
pub struct NativeCore {
    engine: Engine,
    controls: Controls,
    warnings: Vec<String>,
}

#[napi]
impl NativeCore {
    /// `kind` is `loop`, `fixer` or `cli`.
    #[napi(constructor, catch_unwind)]
    pub fn new(kind: String, config: String, host: String) -> napi::Result<Self> {
        let config = parse(&config, Code::InvalidConfig, "config").map_err(throw)?;
        let host = argument(&host, "process").map_err(throw)?;
        if kind == "cli" {
            let controls = Controls::new(Default::default(), Redactor::default());
            return Ok(Self { engine: Engine::Cli, controls, warnings: Vec::new() });
        }
        if kind == "fixer" {
            let config = FixerConfig::resolve(config, &host).map_err(throw)?;
            let controls =
                Controls::new(config.verbosity, Redactor::new(&config.credentials, vec![], vec![]));
            let warnings = config.warnings.clone();
            return Ok(Self {
                engine: Engine::Fixer(Arc::new(AgentFixer::new(config))),
                controls,
                warnings,
            });
        }
        let config = Config::resolve(config, &host).map_err(throw)?;
        let controls = Controls::new(config.verbosity, config.redactor.clone());
        let warnings = config.warnings.clone();
        Ok(Self { engine: Engine::Loop(Arc::new(FixingLoop::new(config))), controls, warnings })
    }

    #[napi(catch_unwind)]
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    #[napi(catch_unwind)]
    pub fn verbosity(&self) -> String {
        json!(self.controls.verbosity()).to_string()
    }

    #[napi(catch_unwind)]
    pub fn set_verbosity(&self, level: String) -> napi::Result<()> {
        self.controls.set_verbosity(argument(&level, "verbosity").map_err(throw)?);
        Ok(())
    }

    /// `source` is `none`, `directory` or `custom`. `dispatch` lives only as long as the call, so an
    /// idle object does not keep the process alive.
    #[napi(catch_unwind)]
    pub fn call<'env>(
        &self,
        env: &'env Env,
        method: String,
        arguments: String,
        host: String,
        source: String,
        dispatch: Dispatch,
    ) -> napi::Result<PromiseRaw<'env, String>> {
        let host: Host = argument(&host, "process").map_err(throw)?;
        let bridge = Arc::new(Bridge {
            dispatch,
            is_directory: source == "directory",
            gone: self.controls.gone.clone(),
        });
        let source = (source != "none").then(|| bridge.clone() as Arc<dyn Source>);
        let (launcher, reporter) = self.controls.begin(bridge.clone());
        let engine = self.engine.clone();
        promise(env, async move {
            let result = match engine {
                Engine::Cli => Ok(json!(
                    cli::main(argument(&arguments, "arguments")?, host, launcher, bridge).await
                )),
                Engine::Fixer(fixer) => {
                    let arguments = fix_arguments(&arguments)?;
                    fixer.fix(arguments, host, &launcher, &reporter).await.map(|it| json!(it))
                }
                Engine::Loop(shared) => {
                    let call = LoopContext {
                        shared,
                        host: Arc::new(host),
                        launcher,
                        source,
                        reporter: reporter.clone(),
                        seat: None,
                    };
                    match method.as_str() {
                        "runOnce" => call.run_once().await.map(|summaries| json!(summaries)),
                        "start" => call.watch().await.map(|()| Value::Null),
                        _ => {
                            let case = parse(&arguments, Code::InvalidCase, "failure case")?;
                            call.process_failure(case, None).await.map(|summary| json!(summary))
                        }
                    }
                }
            };
            let hide =
                |error: Error| Error::new(error.code, reporter.redactor.text(&error.message));
            result.map(|value| reporter.redacted(&value)).map_err(hide)
        })
    }

    #[napi(catch_unwind)]
    pub fn stop(&self) {
        self.controls.stop();
    }

    #[napi(catch_unwind)]
    pub fn kill_children(&self) {
        self.controls.kill_children();
    }
}

fn fix_arguments(text: &str) -> Result<FixArguments> {
    let mut value = parse(text, Code::InvalidArgument, "argument of fix()")?;
    drop_nulls(&mut value);
    read_fields(value).map_err(|it| {
        Error::new(Code::InvalidArgument, format!("The argument `{}` {}", it.field, it.problem))
    })
}

#[napi]
pub struct NativeDirectory(Arc<Mutex<DirectorySource>>);

#[napi]
impl NativeDirectory {
    #[napi(constructor, catch_unwind)]
    pub fn new(folder: String) -> Self {
        Self(Arc::new(Mutex::new(DirectorySource::new(folder.into()))))
    }

    /// Resolves to `{ value, problems }`.
    #[napi(catch_unwind)]
    pub fn next<'env>(&self, env: &'env Env) -> napi::Result<PromiseRaw<'env, String>> {
        self.with_source(env, |source| {
            let value = source.next()?;
            Ok(json!({ "value": value, "problems": source.take_problems() }))
        })
    }

    #[napi(catch_unwind)]
    pub fn update<'env>(
        &self,
        env: &'env Env,
        id: String,
        status: String,
    ) -> napi::Result<PromiseRaw<'env, String>> {
        self.with_source(env, move |source| {
            source.update(&argument::<String>(&id, "id")?, argument(&status, "status")?)?;
            Ok(Value::Null)
        })
    }

    #[napi(catch_unwind)]
    pub fn set_aside<'env>(
        &self,
        env: &'env Env,
        id: String,
    ) -> napi::Result<PromiseRaw<'env, String>> {
        self.with_source(env, move |source| source.set_aside(&id).map(|()| Value::Null))
    }

    fn with_source<'env>(
        &self,
        env: &'env Env,
        work: impl FnOnce(&mut DirectorySource) -> Result<Value> + Send + 'static,
    ) -> napi::Result<PromiseRaw<'env, String>> {
        let source = self.0.clone();
        promise(env, async { blocking(move || work(&mut lock(&source))).await? })
    }
}
