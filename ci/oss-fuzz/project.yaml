# Before submitting, set the repository URL here and in the Dockerfile, and add primary_contact.
main_repo: https://example.com/clobber.git
language: c++
base_os_version: ubuntu-24-04
fuzzing_engines:
  - libfuzzer
sanitizers:
  - address
architectures:
  - x86_64
