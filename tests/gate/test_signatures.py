import base64
import hashlib
import subprocess
import time
from pathlib import Path

import pytest
from gate.support import key, signers

from secondweek._errors import SecondweekError
from secondweek._ledger import sshsig
from secondweek._ledger.keys import read_key
from secondweek._ledger.signers import Signers

MESSAGE = b'{"kind":"promote"}'


def keygen(*words, text=b""):
    return subprocess.run(["ssh-keygen", "-q", *words], input=text, capture_output=True, check=True).stdout.decode()


def test_a_signature_is_of_one_message_by_one_key():
    signature = key("ada").sign(MESSAGE)
    assert sshsig.signer_of(MESSAGE, signature) == key("ada").fingerprint != key("bo").fingerprint
    assert sshsig.signer_of(MESSAGE + b" ", signature) is None
    for cut in range(0, len(signature) - 35, 7):
        assert sshsig.signer_of(MESSAGE, signature[:cut]) is None


def test_a_hardware_key_s_signature_is_checked():
    """Made here as OpenSSH's PROTOCOL.u2f describes, since there is no device to make one."""
    private, kind, pack = key("token").private, b"sk-ssh-ed25519@openssh.com", sshsig._packed
    public, flags = pack(kind, private.public_key().public_bytes_raw(), b"ssh:"), b"\1\0\0\0\7"
    data = sshsig._signed_data(MESSAGE, b"sha512")
    raw = private.sign(hashlib.sha256(b"ssh:").digest() + flags + hashlib.sha256(data).digest())
    blob = b"SSHSIG\0\0\0\1" + pack(public, sshsig.NAMESPACE.encode(), b"", b"sha512", pack(kind, raw) + flags)
    assert sshsig.signer_of(MESSAGE, base64.b64encode(blob).decode()) == sshsig.fingerprint(public)
    assert sshsig.signer_of(b"other", base64.b64encode(blob).decode()) is None


def test_names_that_share_a_key_and_keys_that_share_a_name_are_one_person():
    listed = Signers(signers("ada", "bo", laptop="Ada") + signers(ada="root") + signers(laptop='"x@y.org,countess"'))
    assert sorted(person.name for person in listed.people) == ["ada", "bo"]
    assert listed.named("ROOT") is listed.named("countess") is listed.holder(key("laptop").fingerprint, 0)


@pytest.mark.parametrize(
    ("options", "is_valid"),
    [
        ('namespaces="git"', False),
        ('namespaces="git,secondweek-*"', True),
        ('namespaces="*,!secondweek-gate"', False),
        ('valid-after="20300101"', False),
        ('valid-after="20200101",valid-before="202701160000Z"', True),
    ],
)
def test_git_s_options_are_obeyed(options, is_valid):
    listed = Signers("# people\n\n" + signers("ada").replace(" ", f" {options} ", 1).replace("\n", " a comment\r\n"))
    assert bool(listed.holder(key("ada").fingerprint, 1_800_000_000)) == is_valid


@pytest.mark.parametrize("line", ["ada", "ada ssh-ed25519 AAAA", signers("ada").replace(" ", " cert-authority ", 1)])
def test_a_bad_signer_is_named_by_its_line(line):
    with pytest.raises(SecondweekError, match="line 2"):
        Signers(f"# people\n{line}")


@pytest.mark.parametrize("text", [None, "", "hello", "-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n-----END", "\0\xff"])
def test_what_is_not_a_key_is_said_to_be_so(text):
    if text is not None:
        Path("file").write_text(text)
    with pytest.raises(SecondweekError, match="ssh-keygen -t ed25519"):
        read_key("file")


@pytest.mark.full
@pytest.mark.parametrize("kind", ["ed25519", "ecdsa", "ecdsa -b 521", "rsa -b 2048", "rsa -b 2048 -m PEM"])
def test_openssh_and_the_gate_check_each_other_s_signatures(kind):
    keygen("-t", *kind.split(), "-N", "", "-C", "ada@example.com", "-f", "id")
    ours = read_key("id")
    assert ours.comment == "ada@example.com" and ours.fingerprint in keygen("-l", "-f", "id.pub")
    Path("signature").write_text(ours.sign(MESSAGE))
    Path("signers").write_text(f"ada {sshsig.public_line(ours.public)}\n")
    keygen("-Y", "verify", "-f", "signers", "-I", "ada", "-n", sshsig.NAMESPACE, "-s", "signature", text=MESSAGE)
    for namespace, signer in ((sshsig.NAMESPACE, ours.fingerprint), ("git", None)):
        assert sshsig.signer_of(MESSAGE, keygen("-Y", "sign", "-f", "id", "-n", namespace, text=MESSAGE)) == signer


@pytest.mark.full
def test_a_key_with_a_passphrase_and_a_key_in_an_agent(monkeypatch):
    keygen("-t", "ed25519", "-a", "1", "-N", "open sesame", "-f", "id")
    Path("ask").write_text('#!/bin/sh\necho "$PHRASE"\n')
    Path("ask").chmod(0o755)
    for name, value in {"SSH_ASKPASS": Path("ask").absolute(), "SSH_ASKPASS_REQUIRE": "force", "PHRASE": "no"}.items():
        monkeypatch.setenv(name, str(value))
    locked = read_key("id")
    with pytest.raises(SecondweekError, match="ssh-add"):
        locked.sign(MESSAGE)
    monkeypatch.setenv("PHRASE", "open sesame")
    assert sshsig.signer_of(MESSAGE, locked.sign(MESSAGE)) == locked.fingerprint

    monkeypatch.setenv("SSH_AUTH_SOCK", "agent")
    with subprocess.Popen(["ssh-agent", "-D", "-a", "agent"], stdout=subprocess.DEVNULL) as agent:
        try:
            while not Path("agent").exists() and agent.poll() is None:
                time.sleep(0.01)
            subprocess.run(["ssh-add", "-q", "id"], check=True)
            Path("id").unlink()
            assert sshsig.signer_of(MESSAGE, read_key("id.pub").sign(MESSAGE)) == locked.fingerprint
        finally:
            agent.terminate()
