use super::{Analysis, Study, Warning};
use crate::engine::report::table::{Column, Table, Type::*, row};

#[rustfmt::skip]
const CORRELATIONS: &[Column] = &[
    ("model", Text), ("metric", Text), ("n", Integer), ("r", Real), ("p", Real), ("q", Real), ("subject_p", Real),
    ("subject_q", Real),
];
const COEFFICIENTS: &[Column] =
    &[("model", Text), ("term", Text), ("coefficient", Real), ("standard_error", Real), ("t", Real), ("p", Real)];
#[rustfmt::skip]
const FITS: &[Column] = &[
    ("model", Text), ("rows", Integer), ("subjects", Integer), ("r2", Real), ("adjusted_r2", Real), ("f", Real),
    ("f_p", Real), ("cv_r2", Real), ("baseline_cv_r2", Real), ("permutation_p", Real), ("metrics", Text),
    ("sentence", Text),
];
const WARNINGS: &[Column] = &[("model", Text), ("warning", Text), ("message", Text)];

impl Study {
    pub fn correlations_table(&self) -> Table {
        let rows = self.analyses.iter().flat_map(|analysis| {
            let (model, correlations) = (analysis.model.as_ref(), analysis.correlations.iter());
            correlations.map(move |it| row![model, &it.metric, it.n, it.r, it.p, it.q, it.subject_p, it.subject_q])
        });
        Table { columns: CORRELATIONS, rows: rows.collect() }
    }

    pub fn coefficients_table(&self) -> Table {
        let rows = self.all().flat_map(|analysis| {
            let terms = analysis.fit.iter().flat_map(|fit| fit.terms.iter().zip(&fit.ols.coefficients));
            terms.map(|(term, it)| row![analysis.model.as_ref(), term, it.value, it.error, it.t, it.p])
        });
        Table { columns: COEFFICIENTS, rows: rows.collect() }
    }

    pub fn fits_table(&self) -> Table {
        let row = |it: &Analysis| {
            let figures = it.fit.as_ref().map_or([None; 7], |fit| {
                let ols = &fit.ols;
                [Some(ols.r2), Some(ols.adjusted_r2), ols.f, ols.f_p, fit.cv_r2, fit.baseline_cv_r2, fit.permutation_p]
            });
            let metrics = it.fit.as_ref().map(|fit| fit.metrics.join(", "));
            [
                row![it.model.as_ref(), it.rows, it.subjects],
                figures.map(Into::into).into(),
                row![metrics, it.sentence()],
            ]
            .concat()
        };
        Table { columns: FITS, rows: self.all().map(row).collect() }
    }

    /// Each warning with its model. One that every model has is given once, with none.
    pub fn all_warnings(&self) -> Vec<(Option<&str>, &Warning)> {
        let is_shared = |warning: &Warning| {
            self.analyses.len() > 1 && self.analyses.iter().all(|analysis| analysis.warnings.contains(warning))
        };
        let shared = self.analyses.iter().take(1).flat_map(|first| &first.warnings).filter(|it| is_shared(it));
        let own = self.all().flat_map(|analysis| analysis.warnings.iter().map(|it| (analysis.model.as_deref(), it)));
        self.warnings.iter().chain(shared).map(|it| (None, it)).chain(own.filter(|(_, it)| !is_shared(it))).collect()
    }

    pub fn warnings_table(&self) -> Table {
        let rows = self.all_warnings().into_iter().map(|(model, it)| row![model, it.name(), it.to_string()]);
        Table { columns: WARNINGS, rows: rows.collect() }
    }
}
