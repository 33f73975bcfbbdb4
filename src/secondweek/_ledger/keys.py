"""A person's own key. One that has a passphrase, or is in an agent or a device, is left to ssh-keygen."""

import base64
import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization

from secondweek._errors import SecondweekError
from secondweek._ledger import sshsig

_MAKE_ONE = "Give an SSH key, such as ~/.ssh/id_ed25519, or make one: ssh-keygen -t ed25519 -f FILE"
_OPENSSH = b"-----BEGIN OPENSSH PRIVATE KEY-----"


@dataclass(frozen=True)
class Key:
    path: Path
    public: bytes
    comment: str = ""
    private: sshsig.PrivateKey | None = field(default=None, repr=False)

    @property
    def fingerprint(self) -> str:
        return sshsig.fingerprint(self.public)

    def sign(self, message: bytes) -> str:
        if self.private:
            return sshsig.sign(self.private, message)
        if not shutil.which("ssh-keygen"):
            raise SecondweekError(f"Signing with {self.path} takes ssh-keygen. Install OpenSSH's client.")
        command = ["ssh-keygen", "-q", "-Y", "sign", "-n", sshsig.NAMESPACE, "-f", str(self.path)]
        done = subprocess.run(command, input=message, capture_output=True, check=False)
        signature = done.stdout.decode(errors="replace")
        if sshsig.signer_of(message, signature) != self.fingerprint:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise SecondweekError(f"ssh-keygen did not sign with {self.path} ({said}). Unlock the key with ssh-add.")
        return signature


def read_key(file: str | os.PathLike[str]) -> Key:
    """A private key, or the public half of one that ssh-agent holds."""
    path = Path(file).expanduser().absolute()
    try:
        data = path.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").strip()
    except OSError as error:
        raise SecondweekError(f"The key {file} cannot be read: {error.strerror}. {_MAKE_ONE}") from None
    try:
        private = _unlocked(data)
        beside = _public_beside(path)
        if private:
            public = sshsig.public_of(private)
        elif data.startswith(_OPENSSH):
            public = _public_inside(data)
        else:
            public, _ = beside = beside if data.startswith(b"-----") else _from_line(data)
        sshsig.loaded(public)
    except (ValueError, IndexError):
        raise SecondweekError(f"{file} is not an Ed25519, ECDSA or RSA (2,048 bits or more) key. {_MAKE_ONE}") from None
    return Key(path, public, beside[1] if beside[0] == public else "", private)


def _unlocked(data: bytes) -> sshsig.PrivateKey | None:
    load = serialization.load_ssh_private_key if data.startswith(_OPENSSH) else serialization.load_pem_private_key
    try:
        key = load(data + b"\n", None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return None
    return key if isinstance(key, sshsig.PrivateKey) else None


def _public_inside(data: bytes) -> bytes:
    """It follows the cipher, the key derivation and its options, and is never encrypted."""
    blob = base64.b64decode(b"".join(data.splitlines()[1:-1])).removeprefix(b"openssh-key-v1\0")
    for _ in range(3):
        blob = blob[4 + int.from_bytes(blob[:4]) :]
    return blob[8 : 8 + int.from_bytes(blob[4:8])]


def _public_beside(path: Path) -> tuple[bytes, str]:
    try:
        return _from_line(path.with_name(path.name + ".pub").read_bytes())
    except (OSError, ValueError, IndexError):
        return b"", ""


def _from_line(line: bytes) -> tuple[bytes, str]:
    words = line.split()
    return base64.b64decode(words[1]), b" ".join(words[2:]).decode(errors="replace")
