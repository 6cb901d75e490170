#!/bin/bash
# Usage: slurm.sh FOLDER NODES
# Starts munge and a Slurm of several nodes on this machine, with all state in FOLDER, an absolute path.
# Clients need SLURM_CONF=FOLDER/slurm.conf. FOLDER/run/*.pid name the daemons.
# Ranks listen on every address, so run it in a network namespace that has only loopback.
set -eu
folder=$1
host=$(hostname -s)
user=$(id -un)
mapfile -t nodes < <(echo "$host" && seq -f n%g 2 "$2")
mkdir -p "$folder"/{state,log,run}
chmod 755 "$folder" "$folder/run"
export SLURM_CONF=$folder/slurm.conf

cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
SlurmUser=$user
SlurmdUser=$user
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
CredType=cred/munge
AuthInfo=socket=$folder/run/munge.sock,cred_expire=10
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool-%n
TmpFS=$folder/tmp-%n
SlurmctldPidFile=$folder/run/controller.pid
SlurmdPidFile=$folder/run/node-%n.pid
SlurmctldLogFile=$folder/log/controller.log
SlurmdLogFile=$folder/log/node-%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
KillWait=10
MinJobAge=3000
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PartitionName=low Nodes=ALL Default=YES PriorityTier=1 GraceTime=10 State=UP
PartitionName=high Nodes=ALL PriorityTier=2 PreemptMode=OFF State=UP
END
for i in "${!nodes[@]}"; do
    echo "NodeName=${nodes[i]} NodeHostname=$host NodeAddr=127.0.0.1 Port=$((16821 + i)) CPUs=16 RealMemory=4000 Features=fast,new"
done >>"$SLURM_CONF"

mungekey --create --keyfile="$folder/munge.key"
munged --socket="$folder/run/munge.sock" --key-file="$folder/munge.key" --pid-file="$folder/run/munge.pid" \
    --log-file="$folder/log/munge.log" --seed-file="$folder/munge.seed" --origin=127.0.0.1
slurmctld -c -f "$SLURM_CONF"
for node in "${nodes[@]}"; do
    mkdir -p "$folder/spool-$node" "$folder/tmp-$node"
    slurmd -f "$SLURM_CONF" -N "$node"
done
