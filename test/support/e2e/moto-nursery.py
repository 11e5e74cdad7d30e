"""Loads moto once, and forks a server with an empty account for each connection. See moto-nursery.ts."""

import gc
import logging
import os
import select
import signal
import socket
import sys
import threading

from moto.moto_api._internal import mock_random
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server
from werkzeug.test import Client

# A service loads at its first call, IAM with all of AWS's managed policies. These calls create nothing.
FORMS = {"ec2": "DescribeSubnets", "iam": "ListRoles", "sts": "GetCallerIdentity"}
TARGETS = {
    "events": "AWSEvents.ListRules",
    "kms": "TrentService.ListKeys",
    "logs": "Logs_20140328.DescribeLogGroups",
    "sqs": "AmazonSQS.ListQueues",
}


def load_services(app):
    def call(service, headers, data):
        scope = f"AWS4-HMAC-SHA256 Credential=test/20260101/eu-west-1/{service}/aws4_request, Signature=0"
        reply = Client(app).post("/", headers={"Authorization": scope, **headers}, data=data)
        assert reply.status_code == 200, reply.text

    for service, action in FORMS.items():
        call(service, {"Content-Type": "application/x-www-form-urlencoded"}, f"Action={action}")
    for service, target in TARGETS.items():
        call(service, {"Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": target}, "{}")


def one_at_a_time(app):
    """moto's models are not safe for threads. Only a call that waits for a message runs beside others."""
    lock = threading.Lock()

    def serve(environ, start_response):
        if environ.get("HTTP_X_AMZ_TARGET") == "AmazonSQS.ReceiveMessage":
            return app(environ, start_response)
        with lock:
            return app(environ, start_response)

    return serve


def serve_until_closed(app, connection):
    mock_random.seed()
    server = make_server("127.0.0.1", 0, one_at_a_time(app), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    connection.sendall(f"{server.port}\n".encode())
    connection.recv(1)


def main():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    app = DomainDispatcherApplication(create_backend_app)
    gc.disable()
    load_services(app)
    # A collection would touch, and so copy, every page that the servers share.
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    door = socket.create_server(("127.0.0.1", 0))
    print(door.getsockname()[1], flush=True)
    # Standard input ends with the process that started this one.
    while sys.stdin not in select.select([door, sys.stdin], [], [])[0]:
        connection, _ = door.accept()
        if os.fork() == 0:
            try:
                door.close()
                serve_until_closed(app, connection)
            finally:
                os._exit(0)
        connection.close()


main()
