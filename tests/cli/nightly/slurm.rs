//! `nightly --slurm` against a stand-in for `sbatch` that runs each job at once.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};

use super::{library, report};
use crate::sandbox::Sandbox;
use crate::snapshots::cases;

const SBATCH: &str = r#"#!/bin/sh
printf '%s\n' "$@" >>"$SBATCH_LOG"
tasks=0
for word; do case $word in --array=*) tasks=$TASKS ;; --bad) exit 1 ;; esac; done
echo "4$(echo $tasks | wc -w);cluster"
for task in $tasks; do SLURM_ARRAY_TASK_ID=$task sh "$word" >/dev/null 2>&1; done
"#;

fn submit(sandbox: &Sandbox, tasks: &str, arguments: &[&str]) -> Output {
    with_sbatch(sandbox, tasks, &[&["nightly", "--slurm", "2", "--wait"], arguments].concat())
}

/// Of the array, only `tasks` run.
fn with_sbatch(sandbox: &Sandbox, tasks: &str, arguments: &[&str]) -> Output {
    sandbox.write("bin/sbatch", SBATCH);
    fs::set_permissions(sandbox.path("bin/sbatch"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = sandbox.command(arguments);
    command
        .env("PATH", path)
        .env("SBATCH_LOG", sandbox.path("sbatch.log"))
        .env("TASKS", tasks)
        .output()
        .unwrap()
}

#[test]
fn awkward_paths_and_options_reach_the_jobs() {
    let sandbox = library();
    let folder = "it's \"a\" $(folder) 100%";
    let output = submit(&sandbox, "0 1", &["--report", folder, "--", "--comment=two words"]);
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    assert_eq!(cases(&report(&sandbox, folder)).len(), 8);

    let log = String::from_utf8(sandbox.read("sbatch.log")).unwrap();
    let times = |word: &str| log.lines().filter(|&line| line == word).count();
    assert_eq!(
        ["--array=0-1", "--dependency=afterany:42", "--comment=two words"].map(times),
        [1, 1, 2],
        "{log}"
    );
    assert!(log.contains("100%%/"), "{log}");
}

#[test]
fn a_shard_of_an_earlier_night_never_stands_in_for_a_lost_one() {
    let sandbox = library();
    assert_eq!(submit(&sandbox, "0 1", &[]).status.code(), Some(0));
    let output = submit(&sandbox, "1", &[]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains("shard 0/2 is missing"), "{output:?}");
    assert_eq!(report(&sandbox, "report")["changes"], serde_json::json!([]));

    let runs: Vec<_> =
        fs::read_dir(sandbox.path("report/farm")).unwrap().map(|entry| entry.unwrap().path()).collect();
    let runs: Vec<_> = runs.iter().filter(|path| !path.ends_with("cache")).collect();
    assert_eq!(runs.len(), 1, "the finished run is cleared away");
    for script in ["shard.sh", "gather.sh"] {
        let by_hand =
            Command::new("sh").arg(runs[0].join(script)).env("SLURM_ARRAY_TASK_ID", "0").output().unwrap();
        assert!(by_hand.status.success(), "{by_hand:?}");
    }
}

#[test]
fn the_manuals_command_asks_for_a_gpu_and_cores() {
    let sandbox = library();
    let command = super::recipes::commands(include_str!("../../../docs/nightly.md"), "## Slurm")[0];
    let command = command.replace("/shared/cache", "cache");
    let tasks: Vec<_> = (0..16).map(|task| task.to_string()).collect();
    let output = with_sbatch(&sandbox, &tasks.join(" "), &command.split(' ').collect::<Vec<_>>());
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    let log = String::from_utf8(sandbox.read("sbatch.log")).unwrap();
    assert!(log.contains("\n--gres=gpu:1\n--cpus-per-task="), "{log}");
}

#[test]
fn a_submission_that_is_refused_cannot_run() {
    for option in ["--bad", "--array=0-1%1"] {
        assert_eq!(submit(&library(), "0 1", &["--", option]).status.code(), Some(2));
    }
}
