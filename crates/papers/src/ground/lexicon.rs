//! The vocabulary of trial reports.

/// Phrases, and the notions that they stand for. The longest phrase wins and hides its words' own notions, so "post
/// treatment" names a time and no arm.
pub const LEXICON: &[(&str, &str)] = &[
    ("#usual #control", "cau|tau|uc|usual care|care as usual|treatment as usual|usual treatment|standard care"),
    ("#usual #control", "routine care|standard of care|standard treatment|conventional care|usual practice"),
    ("#wait #control", "wl|wlc|wlcg|waitlist|wait list|waiting list|waiting|delayed treatment"),
    ("#placebo #control", "placebo|pla|pbo|sham|saline|vehicle"),
    ("#control", "control|ctr|ctrl|ctl|con|cg|comparison group|comparison arm|no treatment|no intervention|untreated"),
    ("#control", "standard|conventional|routine|usual|nonintervention|comparator|traditional"),
    ("#active", "intervention|treatment|treated|experimental|ig|eg|study group|test group|trial group|active"),
    ("#cbt #active", "cbt|icbt|tcbt|ccbt|gcbt|cognitive behavioral|cognitive behavior|cognitive therapy"),
    ("#bat #active", "bat|ba|behavioral activation"),
    ("#pst #active", "pst|problem solving"),
    ("#ipt #active", "ipt|interpersonal"),
    ("#dyn #active", "dyn|psychodynamic|psychoanalytic"),
    ("#sup #active", "sup|supportive|counseling|counselling|nondirective"),
    ("#third #active", "3rd|third wave|mindfulness|mbct|acceptance and commitment"),
    ("#lrt #active", "lrt|life review|reminiscence"),
    ("#baseline", "baseline|base line|pre|pretest|pretreatment|preintervention|pre treatment|pre intervention|before"),
    ("#baseline", "before treatment|before intervention|pre test|initial|basal|preoperative|preop|pre operative"),
    ("#baseline", "at entry|study entry|enrolment|enrollment|at randomisation|at randomization|on admission|beginning"),
    ("#baseline", "at inclusion|at intake|at screening|on entry|prior to treatment|prior to intervention|bl"),
    ("#post", "post|posttest|posttreatment|postintervention|post treatment|post intervention|post test|after"),
    (
        "#post",
        "after treatment|after intervention|end of treatment|end of intervention|endpoint|end point|final|end|endline",
    ),
    ("#follow", "follow up|followup|fu"),
    ("#change #shift", "change|δ|∆|delta|from baseline|from the baseline|pre post|pre to post|post pre"),
    ("#shift", "difference|gain|increase|reduction|reduced|decrease|decline|loss|improvement|improved"),
    ("#mean", "mean|average|m"),
    ("#median", "median|iqr|interquartile|mdn"),
    ("#sd", "sd|s d|standard deviation|std|stdev"),
    ("#se", "se|sem|s e|standard error"),
    ("#ci", "ci|confidence"),
    ("#range", "range|min max"),
    ("#itt", "itt|intention to treat|intent to treat|locf|last observation carried"),
    ("#completers", "per protocol|pp"),
    ("#traits", "characteristic|demographic|sociodemographic"),
    ("#death", "death|died|mortality|dead|fatal"),
    ("#adverse", "adverse|side effect|adverse event|adverse effect|adverse reaction|ae|teae|sae"),
    ("#serious", "serious|sae"),
    ("#stay", "length of stay|length of hospital stay|hospital stay|los|duration of hospitalization"),
    ("#weight", "weight|birthweight|bw|body weight"),
    ("#bmi", "bmi|body mass index"),
    ("#hemoglobin", "hemoglobin|hb|hgb"),
    ("#hba1c", "hba1c|a1c|glycated hemoglobin|glycosylated hemoglobin"),
    ("#cesarean", "cesarean|cesarian|c section"),
    ("#duration", "duration|length|time"),
    ("#bdi", "bdi|beck depression|beck depression inventory"),
    ("#hdrs", "hdrs|hrsd|hamd|ham d|hamilton depression|hamilton rating scale for depression"),
    ("#hama", "hars|hama|ham a|hamilton anxiety"),
    ("#phq", "phq|patient health questionnaire"),
    ("#cesd", "cesd|ces d|center for epidemiologic"),
    ("#epds", "epds|edinburgh"),
    ("#madrs", "madrs|montgomery"),
    ("#qol", "qol|hrqol|quality of life"),
    ("#vas", "vas|visual analog|visual analogue"),
    ("", "active control|adjusted for baseline|at baseline n|post hoc|post randomisation|blood loss|end tidal"),
    ("", "end diastolic|end systolic|end stage|primary endpoint|primary end point|secondary endpoint|pre eclampsia"),
    ("", "pre term|post partum|post operative|locus of control|glycemic control|after adjusting|after adjustment"),
    ("", "baseline adjusted|controlling for baseline|adjusting for baseline|pre existing|impression of change"),
    ("", "change of direction|surgery characteristic|operative characteristic|procedural characteristic"),
];

/// Words that make different outcomes of names that are otherwise the same.
pub const CONTRASTS: &[&str] = &[
    "systolic diastolic",
    "ldl hdl vldl",
    "anxiety depression stress",
    "physical mental social emotional",
    "left right",
    "upper lower",
    "early late",
    "acute chronic",
    "men women",
    "male female",
    "maternal neonatal fetal",
    "rest movement",
    "fasting postprandial",
    "flexion extension",
    "partial complete",
    "nausea vomiting",
];

/// Words that narrow an outcome to some of its cases.
pub const QUALIFIERS: &str = "serious severe moderate mild major minor";

/// What follows a "no" or "not" that denies no outcome.
pub const NO_DENIAL: &str = "significant significantly statistical statistically differ difference different reach";

/// The notions that say when a result was taken, and of whom.
pub const WHEN: [&str; 6] = ["#baseline", "#post", "#follow", "#change", "#itt", "#completers"];

/// The notions that say how a result is summed up.
pub const STATISTICS: [&str; 6] = ["#mean", "#median", "#sd", "#se", "#ci", "#range"];

/// Words that tell no outcome or arm from another.
pub const FILLER: &str = "a an the of in on at to for and or with by from as is was were be been had has have that which \
    who i e g n no vs group arm patient participant subject number score level rate value incidence proportion percent \
    percentage outcome during per between mg kg ml l dl mmol mm cm mmhg s scale measure variable parameter condition \
    their than any all total overall study studies subscale result |";

/// A column under one of these holds no arm.
pub const NO_ARM: &str = "total all overal both differ effect ratio rr hr estim statist cohen #ci";

/// A unit of time as it is asked for, its length in weeks, and how papers write it.
pub const UNITS: [(&str, f64, &str); 6] = [
    ("minute", 1.0 / 10_080.0, "minute min"),
    ("hour", 1.0 / 168.0, "hour h hr hrs"),
    ("day", 1.0 / 7.0, "day d pod"),
    ("week", 1.0, "week wk wks w"),
    ("month", 4.35, "month mo mos mth mon"),
    ("year", 52.0, "year yr yrs"),
];

/// Words before the number of a visit.
pub const VISITS: &str = "t v visit time wave session phase assessment";

pub const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth";

pub const CARDINALS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen";
