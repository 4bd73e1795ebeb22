//! What the results of all methods have in common.

use std::borrow::Cow;

use crate::{Error, Finding, Severity};

/// Returns `alpha` if it is a level: a number in (0, 1].
///
/// # Errors
/// [`Error::Level`] otherwise.
pub fn check_level(alpha: f64) -> Result<f64, Error> {
    if alpha > 0.0 && alpha <= 1.0 { Ok(alpha) } else { Err(Error::Level(alpha)) }
}

/// For a method that takes a level and documents that it panics on any other number.
///
/// # Panics
/// Unless `alpha` is in (0, 1].
#[track_caller]
pub fn assert_level(alpha: f64) {
    if let Err(error) = check_level(alpha) {
        panic!("{error}");
    }
}

/// The result of a multiple-testing procedure, for every level at once.
///
/// Each result also has these methods as its own, so only generic code needs the trait.
///
/// ```
/// use mt_core::{Discoveries, PValues};
///
/// fn share_found(result: &impl Discoveries) -> f64 {
///     result.count(0.05) as f64 / result.tested() as f64
/// }
/// assert_eq!(share_found(&mt_core::bh(&PValues::new(vec![0.01, 0.9, f64::NAN])?)), 0.5);
/// # Ok::<(), mt_core::Error>(())
/// ```
pub trait Discoveries {
    /// What this method can find out about its input.
    type Finding: Finding;

    /// For each row, the least level that rejects it, or NaN if it was not tested.
    fn q_values(&self) -> Cow<'_, [f64]>;

    /// What the run chose, noticed or has to warn of.
    fn findings(&self) -> &[Self::Finding];

    /// The number of rows that were tested.
    fn tested(&self) -> usize {
        self.q_values().iter().filter(|q| !q.is_nan()).count()
    }

    /// Whether each row is rejected at level `alpha`, which is exactly `q <= alpha`.
    ///
    /// # Panics
    /// Unless `alpha` is in (0, 1]. [`check_level`] gives the error instead.
    #[track_caller]
    fn rejected(&self, alpha: f64) -> Vec<bool> {
        assert_level(alpha);
        self.q_values().iter().map(|&q| q <= alpha).collect()
    }

    /// The rows rejected at level `alpha`, in ascending order.
    ///
    /// # Panics
    /// Unless `alpha` is in (0, 1].
    #[track_caller]
    fn discoveries(&self, alpha: f64) -> Vec<usize> {
        assert_level(alpha);
        let q = self.q_values();
        (0..q.len()).filter(|&row| q[row] <= alpha).collect()
    }

    /// The number of rejections at level `alpha`.
    ///
    /// # Panics
    /// Unless `alpha` is in (0, 1].
    #[track_caller]
    fn count(&self, alpha: f64) -> usize {
        assert_level(alpha);
        self.q_values().iter().filter(|&&q| q <= alpha).count()
    }

    /// The findings that say what was chosen from the data, a sentence each.
    fn choices(&self) -> Vec<String> {
        let choices = self.findings().iter().filter(|found| found.severity() == Severity::Choice);
        choices.map(ToString::to_string).collect()
    }

    /// The other findings, a sentence each.
    fn warnings(&self) -> Vec<String> {
        let warnings = self.findings().iter().filter(|found| found.severity() > Severity::Choice);
        warnings.map(ToString::to_string).collect()
    }
}

/// In the `impl` block of a result, makes the provided methods of [`Discoveries`] its own, so that
/// its users need not import the trait.
#[macro_export]
macro_rules! discovery_methods {
    () => {
        /// The number of rows that were tested.
        pub fn tested(&self) -> usize {
            $crate::Discoveries::tested(self)
        }

        /// Whether each row is rejected at level `alpha`, which is exactly `q <= alpha`.
        ///
        /// # Panics
        /// Unless `alpha` is in (0, 1].
        #[track_caller]
        pub fn rejected(&self, alpha: f64) -> Vec<bool> {
            $crate::Discoveries::rejected(self, alpha)
        }

        /// The rows rejected at level `alpha`, in ascending order.
        ///
        /// # Panics
        /// Unless `alpha` is in (0, 1].
        #[track_caller]
        pub fn discoveries(&self, alpha: f64) -> Vec<usize> {
            $crate::Discoveries::discoveries(self, alpha)
        }

        /// The number of rejections at level `alpha`.
        ///
        /// # Panics
        /// Unless `alpha` is in (0, 1].
        #[track_caller]
        pub fn count(&self, alpha: f64) -> usize {
            $crate::Discoveries::count(self, alpha)
        }

        /// What the run chose, noticed or has to warn of.
        pub fn findings(&self) -> &[<Self as $crate::Discoveries>::Finding] {
            $crate::Discoveries::findings(self)
        }

        /// The findings that say what was chosen from the data, a sentence each.
        pub fn choices(&self) -> Vec<String> {
            $crate::Discoveries::choices(self)
        }

        /// The other findings, a sentence each.
        pub fn warnings(&self) -> Vec<String> {
            $crate::Discoveries::warnings(self)
        }
    };
}
