#!/bin/bash
# Proves `relievo nightly --slurm` on real Slurm. Usage: run.sh BINARY
# Needs root (or user namespaces), and Debian's slurm-wlm, munge, iproute2 and procps.
set -euo pipefail

# Its own network and process table: it meets no other Slurm, and nothing outlives it.
if [ $$ != 1 ]; then
    as_root=()
    [ "$(id -u)" = 0 ] || as_root=(--map-root-user)
    exec unshare "${as_root[@]}" --net --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi

relievo=$(realpath "${1:?usage: run.sh BINARY}")
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
PATH=$PATH:/usr/sbin
. "$here/cluster.sh"
trap 'stop_cluster; rm -rf "$work"' EXIT

fail() {
    find "$work" -name '*.log' -exec tail -n 15 {} + >&2
    echo "FAILED: $*" >&2
    exit 1
}

# The sample's materials, eight times over with settings that differ, and two scenarios.
make_library() {
    mkdir -p "$1/scenarios"
    for copy in 1 2 3 4 5 6 7 8; do
        mkdir -p "$1/assets/set $copy"
        cp "$here"/../../assets/*.png "$1/assets/set $copy"
        printf 'range = [0, 1.%s]\nformat = "bc4"\n' $copy >"$1/assets/set $copy/brick.material.toml"
    done
    printf '[[atlas]]\nname = "walls"\nmaterials = ["set 1/*"]\n' >"$1/relievo.toml"
    printf 'material = "*"\nsize = [48, 48]\n' >"$1/scenarios/each.toml"
    printf 'material = "set 1/brick"\nsize = [48, 48]\nsurface.atlas = "walls"\nsweep.camera.angle = [0, 30, 60]\n' \
        >"$1/scenarios/atlas.toml"
}

# new_project NAME: sets $project to a copy of the library with nothing baked.
new_project() {
    project=$work/$1
    cp -r "$work/library" "$project"
}

# submit ARGUMENT...: sets $array and $gather to the jobs' ids.
submit() {
    local jobs
    jobs=$("$relievo" -C "$project" nightly --slurm 3 --cache "$project/the cache" --json "$@")
    array=$(sed 's/.*"array_job":"\([0-9]*\)".*/\1/' <<<"$jobs")
    gather=$(sed 's/.*"gather_job":"\([0-9]*\)".*/\1/' <<<"$jobs")
}

queue_is_empty() { [ -z "$(squeue --noheader)" ]; }
is_pending() { [ "$(squeue --noheader --jobs "$1" --format %T)" = PENDING ]; }
has_state() { scontrol show job "$1" | grep "$2" >/dev/null; }
results() { grep -o '<testcase name="[^"]*" classname="[^"]*"\|<failure\|<error' "$1/report/junit.xml" | sort; }

same_bytes_as_local() {
    diff -r --exclude='.*' "$work/local/baked" "$project/baked" || fail "$1: the baked folders differ"
}

same_as_local() {
    same_bytes_as_local "$1"
    diff <(results "$work/local") <(results "$project") || fail "$1: the results differ"
    diff -r "$work/local/report/pictures" "$project/report/pictures" || fail "$1: the renders differ"
    echo "ok: $1"
}

make_library "$work/library"
"$relievo" -C "$work/library" --baked "$work/first" test >/dev/null 2>&1 || true
"$relievo" -C "$work/library" accept >/dev/null
new_project local
"$relievo" -C "$project" nightly >"$work/local.log" 2>&1 || fail "the local run"
[ "$(results "$project" | wc -l)" = 67 ] || fail "expected 32 materials and 35 cases"
start_cluster

new_project "it's a \"farm\" at 100%j \$HOME"
"$relievo" -C "$project" nightly --slurm 3 --wait -- --comment="two words" >"$work/wait.log" 2>&1 || fail "--wait"
grep -q '35 cases: 35 passed' "$work/wait.log" || fail "--wait did not print the result"
has_state 1 'Comment=two words' || fail "an sbatch option was lost"
! grep -q '"status": "baked"' "$project/report/report.json" || fail "gathering baked what the cache should hold"
for node in node1 node2; do
    grep -q 'Launching batch job' "$work/slurm/$node.log" || fail "$node got no work"
done
same_as_local "three shards on two nodes, with quotes in the path"

new_project requeued
submit
task_is_baking() { [ -n "$(find "$project/the cache" -type f 2>/dev/null)" ] && victim=$(pgrep -f -- '--shard 1/3'); }
await "the second shard to run" task_is_baking
# Its shell is frozen first, as if the node had gone, so that Slurm still counts the task as running.
kill -STOP $(ps -o ppid= -p "$victim")
kill -KILL "$victim"
scontrol requeue "${array}_1"
await "the task to be requeued" is_pending "${array}_1"
await "the queue to empty" queue_is_empty
has_state "${array}_1" 'Restarts=1' || fail "the task was not restarted"
has_state "$gather" 'JobState=COMPLETED' || fail "the gathering job failed"
same_as_local "a task killed and requeued"

new_project 'lost\one'
submit -- --hold
scancel "${array}_2"
scontrol release "${array}_0,${array}_1,$gather"
await "the queue to empty" queue_is_empty
has_state "$gather" 'ExitCode=1:0' || fail "a lost shard did not fail the run"
grep -q 'shard 2/3 is missing' "$project/report/index.html" || fail "the lost shard is not named"
same_bytes_as_local "a lost shard"
echo "ok: a lost shard fails the run by name"
