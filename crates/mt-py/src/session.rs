//! AdaPT, step by step.

use std::sync::{Mutex, PoisonError};

use adapt::PValues;
use pyo3::prelude::*;

use crate::adapt_fit::{AdaptFit, Settings};
use crate::inputs::{Blocks, Column, Floats, side_information};
use crate::learner::{Interruptible, Learner, MaskedView};
use crate::work::{released, value_error};

type State = (adapt::Session<'static>, Interruptible);

/// Empty once finished. The mutex is never locked: it only makes the class `Sync`.
#[pyclass(module = "fdrkit._native")]
pub struct Session(Mutex<Option<State>>);

impl Session {
    fn slot(&mut self) -> &mut Option<State> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn state(&mut self) -> PyResult<&mut State> {
        self.slot().as_mut().ok_or_else(|| value_error("the session is finished: use its result"))
    }
}

#[pymethods]
impl Session {
    #[new]
    fn new(
        py: Python,
        p: Floats,
        x: Vec<Column>,
        blocks: Option<Blocks>,
        settings: Settings,
        learner: Learner,
    ) -> PyResult<Self> {
        let (p, x, settings) =
            (p.as_slice()?, side_information(&x, &blocks)?, learner.apply(settings.parse()?)?);
        let session = released(py, || {
            let p = PValues::new(p)?;
            // The rule is made below, where it may be a Python object.
            let (session, _) = settings.start_with_learner(&p, &x)?;
            Ok(session.into_owned())
        })?;
        Ok(Self(Mutex::new(Some((session, learner.rule()?)))))
    }

    fn set_learner(&mut self, learner: Learner) -> PyResult<()> {
        self.state()?.1 = learner.rule()?;
        Ok(())
    }

    fn view(&mut self, py: Python) -> PyResult<MaskedView> {
        MaskedView::new(py, self.state()?.0.view())
    }

    fn settled(&mut self) -> PyResult<bool> {
        Ok(self.state()?.0.is_settled())
    }

    fn step(&mut self, py: Python) -> PyResult<bool> {
        let (session, rule) = self.state()?;
        released(py, || Ok(session.step(rule)))
    }

    fn run_until(&mut self, py: Python, alpha: f64) -> PyResult<bool> {
        let (session, rule) = self.state()?;
        released(py, || Ok(session.run_until(rule, alpha)))
    }

    fn reveal(&mut self, py: Python, rows: Vec<usize>) -> PyResult<()> {
        let (session, _) = self.state()?;
        released(py, || Ok(session.reveal(&rows)?))
    }

    fn lower_threshold(&mut self, py: Python, thresholds: Floats) -> PyResult<()> {
        let ((session, _), thresholds) = (self.state()?, thresholds.as_slice()?);
        released(py, || Ok(session.lower_threshold(thresholds)?))
    }

    fn finish(&mut self, py: Python) -> PyResult<AdaptFit> {
        // An exception in any of these steps leaves the session open.
        while self.step(py)? {}
        let (session, mut rule) = self.slot().take().expect("a finished session cannot step");
        released(py, || Ok(AdaptFit(session.finish(&mut rule))))
    }
}
