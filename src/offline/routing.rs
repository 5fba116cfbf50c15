//! Which of a take's streams feed which of a config's inputs.

use crate::config::Input;
use crate::take::{Stream, Take};

/// For each input, its streams; and a warning for each stream that is left out.
pub(super) fn match_streams(
    streams: &[Stream],
    inputs: &[Input],
    is_as_recorded: bool,
) -> Result<(Vec<Vec<usize>>, Vec<String>), String> {
    if inputs.is_empty() {
        return Err("the config has no [[input]] for the take to feed".into());
    }
    let mut routes = vec![Vec::new(); inputs.len()];
    let is_subject = |stream: &Stream, wanted: &String| {
        stream.subject.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(wanted))
    };
    let by_name = |stream: &Stream, input: &Input| {
        stream.input.as_ref() == Some(&input.name)
            && input.subject.as_ref().is_none_or(|wanted| is_subject(stream, wanted))
    };
    let by_subject = |stream: &Stream, input: &Input| is_subject(stream, input.subject.as_ref().unwrap_or(&input.name));
    let mut left_out = Vec::new();
    for (index, stream) in streams.iter().enumerate() {
        let matching = |rule: &dyn Fn(&Stream, &Input) -> bool| {
            (0..inputs.len()).filter(|&input| rule(stream, &inputs[input])).collect()
        };
        let candidates: [Vec<usize>; 2] = [matching(&by_name), matching(&by_subject)];
        match candidates.into_iter().find(|found| !found.is_empty()) {
            Some(found) if streams.len() > 1 || is_as_recorded => {
                found.into_iter().for_each(|input| routes[input].push(index))
            }
            _ if streams.len() == 1 => routes[0].push(index),
            _ => left_out.push(stream.to_string()),
        }
    }
    if !streams.is_empty() && left_out.len() == streams.len() {
        return Err(format!(
            "no input matches a stream by its `name` or its `subject`; the take has {}",
            left_out.join("; ")
        ));
    }
    Ok((routes, left_out.into_iter().map(|stream| format!("no input takes {stream}")).collect()))
}

/// A config with no nodes: the performer `main` for a take of one stream, else a performer for each.
/// The streams are renamed to match.
pub(crate) fn plain_config(take: &mut Take) -> toml::Table {
    let (is_single, mut names) = (take.summary.streams.len() <= 1, Vec::<String>::new());
    for stream in &mut take.summary.streams {
        let wish = stream.subject.as_deref().or(stream.input.as_deref()).filter(|_| !is_single).unwrap_or("main");
        let wish: String = wish.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).take(15).collect();
        let is_free = |name: &String| !name.is_empty() && !names.iter().any(|other| other.eq_ignore_ascii_case(name));
        let numbered = (2..).map(|number| format!("{wish}-{number}"));
        let name = std::iter::once(wish.clone()).chain(numbered).find(is_free).unwrap_or_default();
        stream.input = Some(name.clone());
        names.push(name);
    }
    names.extend(names.is_empty().then(|| "main".into()));
    let section = |name: &String, key: &str, value: toml::Value| {
        toml::Table::from_iter([("name".into(), name.as_str().into()), (key.into(), value)])
    };
    let inputs: Vec<_> = names.iter().map(|name| section(name, "protocol", "osc".into())).collect();
    let performers: Vec<_> = names.iter().map(|name| section(name, "inputs", vec![name.as_str()].into())).collect();
    toml::Table::from_iter([("input".into(), inputs.into()), ("performer".into(), performers.into())])
}
