# A Slurm controller and two nodes on loopback, with all their files under $work. Sourced by run.sh.

daemons=()

start_cluster() {
    ip link set lo up
    # With only 127.0.0.1 configured, getaddrinfo's AI_ADDRCONFIG makes every look-up fail.
    ip address add 127.0.0.2/8 dev lo

    local home=$work/slurm
    mkdir -p "$home"/{state,node1,node2}
    head -c 128 /dev/urandom >"$home/munge.key"
    chmod 600 "$home/munge.key"
    export SLURM_CONF=$home/slurm.conf
    cat >"$SLURM_CONF" <<CONF
ClusterName=relievo
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$home/munge.socket,cred_expire=5
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/%n
SlurmctldPidFile=$home/controller.pid
SlurmdPidFile=$home/%n.pid
SlurmctldLogFile=$home/controller.log
SlurmdLogFile=$home/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=node1 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=17001 CPUs=1
NodeName=node2 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=17002 CPUs=1
PartitionName=farm Nodes=ALL Default=YES State=UP
CONF

    munged --foreground --force --key-file="$home/munge.key" --socket="$home/munge.socket" \
        --pid-file="$home/munge.pid" --seed-file="$home/munge.seed" 2>"$home/munge.log" &
    daemons+=($!)
    await "munge" test -S "$home/munge.socket"
    slurmctld -D >/dev/null 2>&1 &
    daemons+=($!)
    for node in node1 node2; do
        slurmd -D -N "$node" >/dev/null 2>&1 &
        daemons+=($!)
    done
    await "two idle nodes" nodes_are_idle
}

nodes_are_idle() {
    [ "$(sinfo --noheader --format='%D %t' 2>/dev/null)" = "2 idle" ]
}

stop_cluster() {
    kill "${daemons[@]}" 2>/dev/null || true
    wait
}

# await WHAT COMMAND...: runs COMMAND until it succeeds, for at most five minutes.
await() {
    local what=$1 deadline=$((SECONDS + 300))
    shift
    until "$@"; do
        [ $SECONDS -lt $deadline ] || fail "gave up waiting for $what"
        sleep 0.1
    done
}
