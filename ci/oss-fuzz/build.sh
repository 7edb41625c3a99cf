#!/bin/bash
# Builds the fuzz targets for OSS-Fuzz and ClusterFuzzLite, from the project's root. $OUT may be moved
# to a machine that has only a C library: $OUT/driver contains an instrumented PoCL and its dependencies.
# $CLOBBER_GCC is the GCC 16 whose libstdc++ is used (default: g++).
set -euo pipefail
targets=(image args unary constant commands kernel api)
driver_directory=$OUT/driver

case $SANITIZER in
address | undefined | coverage) ;;
*) echo "SANITIZER=$SANITIZER requires an instrumented LLVM; expected address, undefined or coverage" >&2 && exit 2 ;;
esac

ci/pocl/build "$WORK/pocl-$SANITIZER"

# The distribution's Abseil is linked against libstdc++. clobber's own code has no edge counters, so
# that only driver coverage guides libFuzzer. Warnings are off, because the image's Clang is not pinned.
build_directory=$WORK/clobber-$SANITIZER
# shellcheck disable=SC2016 # $ORIGIN is for the dynamic linker
cmake --preset release -B "$build_directory" -DCMAKE_BUILD_TYPE=None -DCLOBBER_GCC="${CLOBBER_GCC:-g++}" \
  -DCMAKE_CXX_FLAGS="${CXXFLAGS//-stdlib=libc++/} -fno-sanitize=fuzzer-no-link -w" \
  -DCMAKE_EXE_LINKER_FLAGS='-Wl,--disable-new-dtags' -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON \
  -DCMAKE_INSTALL_RPATH='$ORIGIN/driver/lib' -DCLOBBER_FUZZING_ENGINE="$LIB_FUZZING_ENGINE"
cmake --build "$build_directory" --target "${targets[@]/#/fuzz_}"

rm -rf "$driver_directory"
cp -r "$WORK/pocl-$SANITIZER/driver" "$driver_directory"
echo libpocl.so >"$driver_directory/driver.icd"
cp ci/oss-fuzz/known.txt "$driver_directory/"
install -D ci/oss-fuzz/ld "$driver_directory/bin/ld"
install /usr/bin/ld.bfd "$driver_directory/bin/"
ldd "$driver_directory/lib/libpocl.so" "$driver_directory/bin/ld.bfd" "$build_directory/bin/fuzz_api" |
  awk '$2 == "=>" && $1 !~ /^lib(c|m|resolv)\.so/ { print $3 }' | sort -u | xargs cp -L -t "$driver_directory/lib"
# PoCL's link command requires these libraries, which only development packages provide.
install -D -m 644 "$(gcc -print-libgcc-file-name)" "$driver_directory/link/libgcc.a"
for library in c.so.6 m.so.6 gcc_s.so.1; do
  echo "INPUT(-l:lib$library)" >"$driver_directory/link/lib${library%.*}"
done

for target in "${targets[@]}"; do
  fuzzer_path=$OUT/fuzz_$target
  cp "$build_directory/bin/fuzz_$target" "$fuzzer_path"
  cp ci/oss-fuzz/fuzzer.options "$fuzzer_path.options"
  seed_files=$(find corpus -name '*.clob' \( -path 'corpus/seeds/*' -o -path "corpus/$target/*" \))
  rm -f "${fuzzer_path}_seed_corpus.zip"
  zip -q -@ "${fuzzer_path}_seed_corpus.zip" <<<"$seed_files"
  xargs sed 's/#.*//' <<<"$seed_files" |
    grep -oE '\b[A-Za-z_][A-Za-z0-9_]{3,}=?' | sort -u | sed 's/.*/"&"/' >"$fuzzer_path.dict"
done
