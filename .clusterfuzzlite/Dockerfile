FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY . $SRC/clobber
WORKDIR $SRC/clobber
RUN ci/oss-fuzz/install-packages
COPY .clusterfuzzlite/build.sh $SRC/
