use super::*;
use goldtrace_model::Judgement::{High, Low, Unclear};
use goldtrace_model::Task;

fn record(at: usize, decision: Decision) -> Instance {
    let question = Question::Record(Screened { record: at.to_string(), is_final: false, decision, wrong: 0.0 });
    Instance::new("r", Task::Screening.into(), &at.to_string(), Split::Train, Vec::new(), question)
}

fn paper(at: usize, ratings: &[Judgement]) -> Instance {
    let rated = |(judgement, domain): (&Judgement, &&str)| {
        let (fact, domain) = (FactId::default(), (*domain).to_owned());
        Rated { fact, tool: Tool::Rob1, domain, outcome: None, levels: 3, judgement: *judgement, wrong: 0.0 }
    };
    let question = Question::Judgements(ratings.iter().zip(Tool::Rob1.domains()).map(rated).collect());
    Instance::new("r", Task::Rob.into(), &at.to_string(), Split::Train, Vec::new(), question)
}

fn mean(instances: &[Instance], reply: &str) -> f64 {
    instances.iter().map(|it| Grader::new(it.clone()).reward(reply)).sum::<f64>() / instances.len() as f64
}

#[test]
fn a_missed_include_costs_what_the_right_excludes_earn() {
    let mut all: Vec<_> =
        (0..5).map(|at| record(at, if at == 0 { Decision::Include } else { Decision::Exclude })).collect();
    assert_eq!(weights::freeze(&mut all), 0);
    assert_eq!([all[0].worst(), all[1].worst()], [-4.0, -0.25]);
    assert_eq!(["include", "{\"decision\": \"exclude\"}", "I cannot say."].map(|it| mean(&all, it)), [0.0, 0.0, -1.0]);
    let grader = Grader::new(all.remove(0));
    let replies = ["So:\n**Final decision: Include.**", "I would not include", "include or exclude", &grader.oracle()];
    assert_eq!(replies.map(|it| grader.reward(it)), [1.0, -4.0, -4.0, 1.0]);
}

#[test]
fn no_constant_rating_earns_anything_and_a_domain_that_never_varies_is_not_asked() {
    let ratings: [&[Judgement]; 5] =
        [&[Low, High, Low], &[Low, Low, Low], &[Low], &[Unclear, High], &[High, Unclear, Low]];
    let mut all: Vec<_> = ratings.iter().enumerate().map(|(at, own)| paper(at, own)).collect();
    assert_eq!(weights::freeze(&mut all), 3);
    let constants = Judgement::ALL.iter().flat_map(|one| Judgement::ALL.iter().map(move |two| (one, two)));
    let means =
        constants.map(|(one, two)| mean(&all, &format!(r#"{{"sg": "{one}", "Allocation concealment": "{two}"}}"#)));
    assert!(means.fold(f64::MIN, f64::max).abs() < 1e-5);
    assert!(floor::of(&all.iter().collect::<Vec<_>>(), &|_| true) < 1e-5);
    for grader in all.into_iter().map(Grader::new) {
        assert_eq!([grader.reward(&grader.oracle()), grader.reward("{")], [1.0, grader.instance.worst()]);
    }
}

#[test]
fn the_floor_finds_a_shortcut_that_needs_no_reading() {
    let mut all: Vec<_> =
        (0..80).map(|at| record(at, if at < 40 { Decision::Include } else { Decision::Exclude })).collect();
    weights::freeze(&mut all);
    let is_early = |it: &Instance| matches!(&it.question, Question::Record(it) if it.decision == Decision::Include);
    assert_eq!(floor::of(&all.iter().collect::<Vec<_>>(), &is_early), 1.0);
}

#[test]
fn the_last_answer_is_read_as_models_write_it() {
    let mut all = vec![record(0, Decision::Include), record(1, Decision::Exclude)];
    weights::freeze(&mut all);
    let grader = Grader::new(all.remove(0));
    for reply in [
        "First ```json\n{\"decision\": \"exclude\"}\n```, but no:\n```\n{\"decision\": \"include\"}\n```\nDone.",
        "<think>```json\n{\"decision\": \"exclude\"}\n```</think> So {x} is {\"decision\": \"include\"}.",
        "I will put it in a ```json block.\n````json5\n{'decision': 'include', // at last\n}\n````",
        "No closing fence:\r\n```JSON\r\n{\"answer\": {\"decision\": \"include\"}}\r\n",
        "```json\n{\"decision\": \"include\"}\n```\nTo verify:\n```r\nif (x) { print(1) }\n```",
        "A draft: {\"decision\": \"exclude\"}\nDecision: include",
        "```include```",
        "So:\n\\boxed{\\text{include}}",
        "<answer>include</answer>",
    ] {
        assert_eq!([grader.reward(reply), grader.reward(&reply.replace("include", "exclude"))], [1.0, -1.0], "{reply}");
    }
    assert_eq!(grader.reward(&format!("{}'decision': 'include'{}", "{a:".repeat(20_000), "}".repeat(20_000))), -1.0);
}
