"""Prints user data from standard input as JSON, read by parsers that share no code with the library's writers."""

import email
import json
import sys
import tempfile
import tomllib

import yaml

NODE_CONFIG = "application/node.eks.aws"


def split_by_cloud_init(data):
    """The parts as cloud-init hands them to its handlers. Only its parser runs."""
    from cloudinit import handlers, helpers, user_data

    class Offline(user_data.UserDataProcessor):
        def _do_include(self, *_arguments):
            raise AssertionError("a part would be fetched from a URL")

    parts = []
    with tempfile.TemporaryDirectory() as folder:
        message = Offline(helpers.Paths({"cloud_dir": folder, "run_dir": folder})).process(data)
    # It also stores the whole message as text.
    str(message)
    handlers.walk(message, lambda _data, _name, body, headers: parts.append((headers["Content-Type"], body)), None)
    return parts


def parts_of(data):
    message = email.message_from_string(data.decode())
    assert message.get_content_type() == "multipart/mixed" and message["MIME-Version"] == "1.0", "not a MIME archive"
    assert not message.defects, message.defects
    for raw, (kind, body) in zip(message.get_payload(), split_by_cloud_init(data), strict=True):
        # nodeadm reads the bytes as they stand.
        yield {"type": kind, "data": yaml.safe_load(raw.get_payload())} if kind == NODE_CONFIG else {"type": kind, "body": body}


data = sys.stdin.buffer.read()
json.dump(tomllib.loads(data.decode()) if sys.argv[1] == "toml" else list(parts_of(data)), sys.stdout)
