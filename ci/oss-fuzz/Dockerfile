FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
RUN git clone --depth 1 https://example.com/clobber.git clobber
WORKDIR $SRC/clobber
RUN ci/oss-fuzz/install-packages
ENV CLOBBER_GCC=/opt/gcc/bin/x86_64-conda-linux-gnu-g++
COPY build.sh $SRC/
