"""OpenSSH's signature format (SSHSIG), which git uses and `ssh-keygen -Y verify` checks."""

import base64
import hashlib
from functools import lru_cache

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa, utils

NAMESPACE = "secondweek-gate"  # so that no signature made for git or a login counts here
PrivateKey = ed25519.Ed25519PrivateKey | ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey

_MAGIC = b"SSHSIG"
_BEGIN, _END = "-----BEGIN SSH SIGNATURE-----", "-----END SSH SIGNATURE-----"
_RSA_HASHES = {b"rsa-sha2-256": hashes.SHA256(), b"rsa-sha2-512": hashes.SHA512()}
_CURVE_HASHES = {256: hashes.SHA256(), 384: hashes.SHA384(), 521: hashes.SHA512()}
_FEWEST_RSA_BITS = 2048


def fingerprint(public: bytes) -> str:
    """As `ssh-keygen -l` prints it."""
    return "SHA256:" + base64.b64encode(hashlib.sha256(public).digest()).decode().rstrip("=")


def public_line(public: bytes) -> str:
    return f"{_strings(public, 1)[0].decode()} {base64.b64encode(public).decode()}"


def public_of(key: PrivateKey) -> bytes:
    return _encoded(key.public_key())


@lru_cache(maxsize=1024)
def loaded(public: bytes) -> serialization.SSHPublicKeyTypes:
    """Raises ValueError for a key that cannot sign here."""
    try:
        key = serialization.load_ssh_public_key(public_line(public).encode())
    except UnsupportedAlgorithm:
        raise ValueError("its type is not one of Ed25519, ECDSA and RSA") from None
    kind = _strings(public, 1)[0]
    if kind == b"ssh-dss" or b"-cert-" in kind:
        raise ValueError("DSA keys and certificates are not accepted")
    if isinstance(key, rsa.RSAPublicKey) and key.key_size < _FEWEST_RSA_BITS:
        raise ValueError(f"an RSA key needs {_FEWEST_RSA_BITS} bits or more")
    if not kind.startswith(b"sk-") and _encoded(key) != public:  # or one key could have two fingerprints
        raise ValueError("it is not written as ssh-keygen writes it")
    return key


def sign(key: PrivateKey, message: bytes) -> str:
    public, data = public_of(key), _signed_data(message, b"sha512")
    algorithm = _strings(public, 1)[0]
    if isinstance(key, rsa.RSAPrivateKey):
        algorithm, raw = b"rsa-sha2-512", key.sign(data, padding.PKCS1v15(), hashes.SHA512())
    elif isinstance(key, ec.EllipticCurvePrivateKey):
        numbers = utils.decode_dss_signature(key.sign(data, ec.ECDSA(_CURVE_HASHES[key.curve.key_size])))
        raw = _packed(*(each.to_bytes(each.bit_length() // 8 + 1) for each in numbers))
    else:
        raw = key.sign(data)
    blob = _MAGIC + (1).to_bytes(4) + _packed(public, NAMESPACE.encode(), b"", b"sha512", _packed(algorithm, raw))
    text = base64.b64encode(blob).decode()
    return "\n".join([_BEGIN, *(text[at : at + 70] for at in range(0, len(text), 70)), _END, ""])


def signer_of(message: bytes, signature: str) -> str | None:
    """The fingerprint of the key that signed this message, or None if the signature is not good."""
    try:
        blob = base64.b64decode(signature.strip().removeprefix(_BEGIN).removesuffix(_END))
        public, namespace, _, hash_name, inner = _strings(blob[10:], 5)
        if blob[:10] != _MAGIC + (1).to_bytes(4) or namespace != NAMESPACE.encode():
            return None
        _check(public, inner, _signed_data(message, hash_name))
    except (ValueError, KeyError, InvalidSignature):
        return None
    return fingerprint(public)


def _check(public: bytes, inner: bytes, data: bytes) -> None:
    key, kind = loaded(public), _strings(public, 1)[0]
    algorithm, raw = _strings(inner, 2)
    if kind.startswith(b"sk-"):  # a hardware key also signs its application, flags and counter
        application = _strings(public, 3 if isinstance(key, ed25519.Ed25519PublicKey) else 4)[-1]
        data = hashlib.sha256(application).digest() + inner[-5:] + hashlib.sha256(data).digest()
    if isinstance(key, rsa.RSAPublicKey):
        key.verify(raw, data, padding.PKCS1v15(), _RSA_HASHES[algorithm])
    elif isinstance(key, ec.EllipticCurvePublicKey) and algorithm == kind:
        r, s = map(int.from_bytes, _strings(raw, 2))
        key.verify(utils.encode_dss_signature(r, s), data, ec.ECDSA(_CURVE_HASHES[key.curve.key_size]))
    elif isinstance(key, ed25519.Ed25519PublicKey) and algorithm == kind:
        key.verify(raw, data)
    else:
        raise ValueError("the signature is not of the key's type")


def _signed_data(message: bytes, hash_name: bytes) -> bytes:
    digest = {b"sha256": hashlib.sha256, b"sha512": hashlib.sha512}[hash_name](message).digest()
    return _MAGIC + _packed(NAMESPACE.encode(), b"", hash_name, digest)


def _encoded(key: serialization.SSHPublicKeyTypes) -> bytes:
    line = key.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    return base64.b64decode(line.split()[1])


def _packed(*parts: bytes) -> bytes:
    return b"".join(len(part).to_bytes(4) + part for part in parts)


def _strings(data: bytes, count: int) -> list[bytes]:
    parts, at = [], 0
    for _ in range(count):
        end = at + 4 + int.from_bytes(data[at : at + 4])
        if end > len(data):
            raise ValueError("it is cut short")
        parts.append(data[at + 4 : end])
        at = end
    return parts
