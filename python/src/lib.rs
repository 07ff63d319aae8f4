//! `goldtrace._native`. `goldtrace/_native.pyi` has its types.

use goldtrace_grade::instance::{self, scores::Keys};
use pyo3::{exceptions::PyValueError, prelude::*, types::PyString};

/// One instance's key.
#[pyclass(frozen, module = "goldtrace._native")]
struct Grader(instance::Grader);

#[pymethods]
impl Grader {
    #[getter]
    fn id(&self) -> &str {
        &self.0.instance.id
    }

    #[getter]
    fn worst(&self) -> f64 {
        self.0.instance.worst()
    }

    /// A reply that was cut off may end in half a character, and still has a reward.
    fn reward(&self, reply: &Bound<'_, PyString>) -> f64 {
        self.0.reward(&reply.to_string_lossy())
    }

    /// The analysis, the model and the input of each run of a whole review's script.
    fn reruns(&self, reply: &str) -> Vec<(String, &'static str, String)> {
        self.0.reruns(reply).into_iter().map(|it| (it.analysis, it.model, it.input)).collect()
    }

    fn oracle(&self) -> String {
        self.0.oracle()
    }
}

/// The release, whether it is partial, and the graders.
#[pyfunction]
fn read_keys(path: &str, content: &[u8]) -> PyResult<(Option<String>, bool, Vec<Grader>)> {
    let keys =
        Keys::parse(path, content).map_err(|error| PyValueError::new_err(format!("{path}: {}", error.message)))?;
    Ok((keys.release, keys.partial, keys.instances.into_iter().map(|it| Grader(instance::Grader::new(it))).collect()))
}

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Grader>()?;
    module.add_function(wrap_pyfunction!(read_keys, module)?)
}
