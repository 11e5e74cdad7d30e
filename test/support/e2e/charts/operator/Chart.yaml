apiVersion: v2
name: operator
description: A stand-in for tests, for the charts of other projects that the examples install.
version: 0.0.0
