"""A Slurm of one node, on loopback, that lives as long as a test."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def one_node(folder, monkeypatch):
    """Its partition is called short."""
    host = socket.gethostname().partition(".")[0]
    if not (
        shutil.which("slurmctld") and shutil.which("slurmd") and shutil.which("munged") and os.geteuid() == 0
    ):
        pytest.skip("This needs root, and Debian's slurmctld, slurmd, slurm-client and munge.")
    if not socket.gethostbyname(host).startswith("127."):
        pytest.skip("Slurm listens at this machine's name, which is not on loopback.")
    folder.mkdir()
    (folder / "key").touch(0o600)
    (folder / "key").write_bytes(os.urandom(128))
    settings = {
        **{"ClusterName": "test", "SlurmctldHost": f"{host}(127.0.0.1)", "SlurmUser": getpass.getuser()},
        **{"SlurmctldPort": free_port(), "SlurmdPort": free_port(), "AuthInfo": f"socket={folder}/munge"},
        **{"CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny", "SlurmdParameters": "config_overrides"},
        **{"ProctrackType": "proctrack/linuxproc", "TaskPlugin": "task/none", "MpiDefault": "none"},
        **{"SelectType": "select/cons_tres", "SelectTypeParameters": "CR_CPU", "MailProg": "/bin/true"},
        **{"SchedulerParameters": "batch_sched_delay=0,sched_interval=1,requeue_delay=1", "KillWait": 2},
        **{name: folder / name for name in ("StateSaveLocation", "SlurmctldPidFile", "SlurmdPidFile")},
        "SlurmdSpoolDir": folder,  # It holds sockets, whose paths may have only 107 bytes.
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=64000",
        "PartitionName": f"short Nodes={host} State=UP",
    }
    (folder / "slurm.conf").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
    files = [
        f"--{name}={folder}/{file}"
        for name, file in (
            ("socket", "munge"),
            ("key-file", "key"),
            ("pid-file", "pid"),
            ("seed-file", "seed"),
        )
    ]
    with (folder / "log").open("w") as log:
        daemons = [subprocess.Popen(["munged", "--foreground", "--force", *files], stderr=log)]
        try:
            wait_until((folder / "munge").exists)
            daemons += [
                subprocess.Popen([name, "-D"], stdout=log, stderr=log) for name in ("slurmctld", "slurmd")
            ]
            wait_until(lambda: "idle" in ask("sinfo", "--noheader", "--format", "%t"))
            yield
        finally:
            ask("scancel", "--full", "--signal", "KILL", "--user", getpass.getuser())
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.split()


def wait_until(condition, seconds=300):
    for _ in range(10 * seconds):
        if condition():
            return
        time.sleep(0.1)
    raise TimeoutError
