//! What the window does with models: choosing and fetching them, and asking them for assertions.

use super::Window;
use super::action::{Action, Open};
use super::dialogs::{Dialog, confirm::Confirm};
use super::notice::Notice;
use super::work::Work;
use crate::engine::assertion::suggest::{SuggestRequest, Summaries};
use crate::engine::model::ModelChoice;
use crate::engine::report::size;
use crate::engine::run::Request;

impl Window {
    /// The user's last way of suggesting, for the triple on screen.
    pub(super) fn suggest_request(&self) -> Option<SuggestRequest> {
        let snapshot = self.session.snapshot.as_ref()?;
        let (keys, run) = (vec![snapshot.detail.as_ref()?.triple.key.clone()], snapshot.facts.run);
        Some(SuggestRequest {
            keys,
            run,
            labeller: Some(self.settings.labeller.clone()),
            ..self.settings.suggest.clone()
        })
    }

    pub(super) fn suggest(&mut self, summaries: Option<Summaries>) {
        let summaries = summaries.unwrap_or(self.settings.suggest.summaries);
        self.suggestion = None;
        self.triples.show_suggestions(true);
        match self.suggest_request() {
            Some(request) if request.model.model.is_empty() => self.perform(Action::Open(Open::Suggest)),
            Some(_) if self.is_suggesting() => {
                self.tell(Notice::info("The model is still at work; wait for it, or cancel it."))
            }
            Some(request) => {
                self.start(Work::Run(Request::Suggest(SuggestRequest { summaries, ..request }.into())), None)
            }
            None => {}
        }
    }

    /// Keeps how the user asked, but not what about.
    pub(super) fn remember_way(&mut self, request: &SuggestRequest) {
        let SuggestRequest { model, summaries, candidates, max_tokens, max_input, .. } = request.clone();
        self.suggestion = None;
        self.triples.show_suggestions(true);
        self.change_settings(|it| {
            it.suggest =
                SuggestRequest { model, summaries, candidates, max_tokens, max_input, ..SuggestRequest::default() }
        });
    }

    fn is_suggesting(&self) -> bool {
        self.jobs.iter().any(|job| matches!(job.work, Work::Run(Request::Suggest(_))))
    }

    /// What a model has written so far, if one is at work on the triple on screen.
    pub(super) fn writing(&self) -> Option<String> {
        let key = &self.session.snapshot.as_ref()?.detail.as_ref()?.triple.key;
        let is_here = |work: &Work| matches!(work, Work::Run(Request::Suggest(request)) if request.keys.contains(key));
        Some(self.jobs.iter().find(|job| is_here(&job.work))?.progress.preview())
    }

    pub(super) fn use_model(&mut self, mut choice: ModelChoice) {
        match if choice.model.is_empty() { Ok(()) } else { choice.settle() } {
            Ok(()) => self.change_settings(|settings| settings.suggest.model = choice),
            Err(error) => self.tell(Notice::error(error)),
        }
        self.survey();
    }

    pub(super) fn survey(&mut self) {
        self.spawn(Work::Survey(self.settings.suggest.model.device), None);
    }

    pub(super) fn offer_download(&mut self, bytes: u64, id: String, waiting: Option<Box<Work>>) {
        let consequence = format!("{} will be downloaded into {}.", size(bytes), self.machine.folder.display());
        let (question, action) = (format!("Download {id}?"), Action::Start(Work::Download(id, waiting)));
        self.open_dialog(Some(Dialog::new(Confirm { question, consequence, verb: "Download", action })));
    }

    pub(super) fn offer_removal(&mut self, bytes: u64, id: String) {
        let consequence =
            format!("This frees {}. Other programs that use the Hugging Face cache lose it too.", size(bytes));
        let (question, action) = (format!("Remove {id}?"), Action::Start(Work::Remove(id)));
        self.open_dialog(Some(Dialog::new(Confirm { question, consequence, verb: "Remove", action })));
    }
}
