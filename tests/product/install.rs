//! Completions, and what a script sees of an error. `tools/release/check.py` tries the ways to install.

use crate::support::*;

#[test]
fn each_shell_gets_a_script_with_the_commands_and_their_options() {
    let folder = Folder::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = folder.run(&["completions", shell]).exits(0).stdout;
        assert_mentions(&script, &["facewire", "calibrate", "no-browser"]);
        let json = folder.run(&["completions", shell, "--json"]).exits(0).stdout;
        let json: serde_json::Value = serde_json::from_str(&json).unwrap();
        assert_eq!(json["script"].as_str().unwrap().trim_end(), script.trim_end());
    }
    assert_mentions(&folder.run(&["completions", "bsah"]).exits(2).stderr, &["bash", "powershell"]);
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_options_and_values() {
    let folder = Folder::new();
    folder.write("facewire.bash", folder.run(&["completions", "bash"]).exits(0).stdout);
    // Calls the function that the script registers, as the Tab key does.
    let press_tab = r#"
        source facewire.bash
        handler=$(complete -p facewire | sed 's/.*-F \([^ ]*\).*/\1/')
        COMP_WORDS=(facewire "$@") COMP_CWORD=$#
        "$handler" facewire "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"
        echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        ("re", "replay record render"),
        ("run --no-b", "--no-browser"),
        ("ctl pu", "push"),
        ("init unreal-", "unreal-vrm4u unreal-json"),
        ("demo --log-format j", "json"),
    ] {
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", press_tab, "bash"]).args(typed.split(' ')).current_dir(folder.path(""));
        assert_eq!(process::Process::spawn(&mut bash).finish().exits(0).stdout.trim_end(), offered, "{typed}");
    }
}

#[test]
fn help_and_version_succeed_on_stdout() {
    for (flag, phrase) in [("--help", "Usage:"), ("--version", env!("CARGO_PKG_VERSION"))] {
        let outcome = Folder::new().run(&[flag]).exits(0);
        assert_mentions(&outcome.stdout, &[phrase]);
        assert_eq!(outcome.stderr, "");
    }
}

#[test]
fn an_error_does_not_ask_a_script_for_enter() {
    for dropped in ["me.vrm", "absent.toml"] {
        let errors = Folder::new().run(&[dropped]).exits(2).stderr;
        assert!(errors.contains(dropped) && !errors.contains("Enter"), "{errors}");
    }
}
