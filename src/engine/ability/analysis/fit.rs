use super::design::Design;
use super::{Analysis, LEVEL, Settings, Warning, chance};
use crate::engine::Result;
use crate::engine::progress::Progress;
use crate::engine::report::p_value;
use crate::engine::stats::{Ols, dot, unit};

/// One subject is held out, one goes to the intercept, and one leaves a residual.
const SPARE_SUBJECTS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The top metrics, strongest first.
    pub metrics: Vec<String>,
    /// The name of each coefficient: the intercept, each model after the first, and the metrics.
    pub terms: Vec<String>,
    pub ols: Ols,
    /// On held-out subjects, with the metrics chosen without them.
    pub cv_r2: Option<f64>,
    /// The same with no metric, which is the mean of the others' outcomes for the same model.
    pub baseline_cv_r2: Option<f64>,
    pub permutation_p: Option<f64>,
}

impl Fit {
    pub(super) fn of(
        names: &[String],
        design: &Design,
        settings: Settings,
        warnings: &mut Vec<Warning>,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        let (all, subjects) = (design.all(), design.subject_count);
        let room = subjects.saturating_sub(SPARE_SUBJECTS).min(design.rows().saturating_sub(design.models.len() + 1));
        let top = settings.top.min(room);
        warnings.extend((top < settings.top).then_some(Warning::TooFewSubjects { subjects, top }));
        if design.rows() > 1 && design.direction(&design.outcome, &all).is_none() {
            warnings.push(Warning::ConstantOutcome);
            return Ok(None);
        }
        if top == 0 {
            return Ok(None);
        }
        let choice = design.choose(&all, top);
        let named = |metrics: &[usize]| metrics.iter().map(|&at| names[at].clone()).collect::<Vec<_>>();
        let collinear = collinear(design, &choice.passed_over);
        warnings.extend((!collinear.is_empty()).then(|| Warning::CollinearMetrics(named(&collinear))));
        let Some(ols) = least_squares(design, &choice.metrics) else {
            warnings.push(Warning::NoUsableMetric);
            return Ok(None);
        };
        warnings.extend(ols.f.is_none().then_some(Warning::ExactFit));

        let [cv_r2, baseline_cv_r2] = chance::held_out_r2(design, top, &progress.part(0.5))?;
        let permutation_p = chance::permutation_p(&design.by_subject(), top, settings, &progress.part(0.5))?;
        warnings.extend((permutation_p.is_none() && settings.permutations > 0).then_some(Warning::SubjectsAlike));
        let models = design.models.iter().skip(1).map(|model| format!("model {}", model.as_deref().unwrap_or("")));
        let metrics = named(&choice.metrics);
        let terms = ["(intercept)".into()].into_iter().chain(models).chain(metrics.clone()).collect();
        Ok(Some(Self { metrics, terms, ols, cv_r2, baseline_cv_r2, permutation_p }))
    }

    /// Whether it predicts a held-out subject better than a mean does.
    pub fn predicts(&self) -> bool {
        self.cv_r2.is_some_and(|r2| r2 > self.baseline_cv_r2.unwrap_or(0.0).max(0.0))
    }
}

fn least_squares(design: &Design, metrics: &[usize]) -> Option<Ols> {
    metrics.first()?;
    let indicator = |model| design.groups.iter().map(|&group| f64::from(group == model)).collect();
    let filled = |&metric: &usize| {
        let column = &design.metrics[metric];
        let fill = design.centred(column, &design.all()).fill;
        column.values.iter().map(|value| value.unwrap_or(fill)).collect()
    };
    let columns: Vec<Vec<f64>> = (1..design.models.len()).map(indicator).chain(metrics.iter().map(filled)).collect();
    Ols::fit(&columns, &design.outcome.values.iter().flatten().copied().collect::<Vec<_>>())
}

/// Those that were passed over, and every metric that is an earlier one in other units.
fn collinear(design: &Design, passed_over: &[usize]) -> Vec<usize> {
    let (all, mut distinct, mut found) = (design.all(), Vec::<Vec<f64>>::new(), Vec::new());
    for (metric, column) in design.metrics.iter().enumerate() {
        let centred = design.centred(column, &all);
        let Some(direction) = unit(centred.deviations, centred.fill) else { continue };
        let is_copy = distinct.iter().any(|other| dot(other, &direction).abs() > 1.0 - 1e-12);
        found.extend((is_copy || passed_over.contains(&metric)).then_some(metric));
        distinct.extend((!is_copy).then_some(direction));
    }
    found
}

impl Analysis {
    /// Whether the result is better than chance, in plain words.
    pub fn sentence(&self) -> String {
        let Some(fit) = &self.fit else { return "Nothing can be fitted; the warnings say why.".into() };
        let mean = if fit.terms.len() > fit.metrics.len() + 1 { "each model's mean" } else { "the mean" };
        let held_out =
            format!("held-out subjects {} than {mean} does", if fit.predicts() { "better" } else { "no better" });
        let Some(p) = fit.permutation_p else {
            return format!("Not tested against chance. The fit predicts {held_out}.");
        };
        let shown = p_value(p);
        match (p < LEVEL, fit.predicts()) {
            (true, true) => format!("Better than chance ({shown}), and the fit predicts {held_out}."),
            (true, false) => format!(
                "The metrics go with the outcome more than chance would have it ({shown}), but the fit predicts {held_out}.{}",
                if fit.metrics.len() > 1 { " Fewer top metrics may predict better." } else { "" }
            ),
            (false, true) => {
                format!("Not shown to be better than chance ({shown}), though the fit predicts {held_out}.")
            }
            (false, false) => format!("No better than chance ({shown}), and the fit predicts {held_out}."),
        }
    }
}
