//! What mends a run that went wrong, in the words of where it was started.

#[derive(Clone, Copy)]
pub enum Audience {
    /// They have an experiment file and a command line.
    Terminal,
    /// They have the run's page, and its form.
    Form,
}

#[derive(Clone, Copy)]
pub(super) enum Remedy {
    Budget,
    Retries,
    Credit,
    Settings,
    Address,
    Wait,
    Stopped,
    Refusal,
    Unparseable,
}

impl Remedy {
    pub(super) fn words(self, audience: Audience) -> &'static str {
        let [in_terminal, in_form] = match self {
            Self::Budget => [
                "raise total_tokens under [budget], and run the same command again to resume",
                "raise or empty “Tokens in all” below, and press Resume",
            ],
            Self::Retries => [
                "run the same command again to resume; see retries and timeout_seconds under [budget]",
                "press Resume; if the server is overloaded, first lower “Calls at once” or “Requests a minute” below",
            ],
            Self::Credit => [
                "add credit to the account, and run the same command again",
                "add credit to the account, and press Resume",
            ],
            Self::Settings => [
                "check the back end's url (most end in /v1), its model, and the key that key_env names",
                "check “Endpoint” (most end in /v1), “Model” and “Key's variable” below, and press Resume",
            ],
            Self::Address => [
                "start the server or correct the url, and run the same command again",
                "start the server or correct “Endpoint” below, and press Resume",
            ],
            Self::Wait => ["run the same command again after that", "press Resume after that"],
            Self::Stopped => ["run the same command again to resume", "press Resume to go on"],
            Self::Refusal => [
                "remove the cause that the server gives, such as too short a context, and pass --retry-failed",
                "remove the cause that the server gives, such as too short a context, and press “Retry the failed calls”",
            ],
            Self::Unparseable => [
                "read them in the report's decisions.csv, and change the prompt or raise max_tokens",
                "read them in the results; a new run with other prompt features or more “Tokens in a reply” may do better",
            ],
        };
        match audience {
            Audience::Terminal => in_terminal,
            Audience::Form => in_form,
        }
    }
}
