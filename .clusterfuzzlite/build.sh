#!/bin/bash -eu
exec ci/oss-fuzz/build.sh
