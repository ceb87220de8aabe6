// The end of a shared program: runs the example that SYCLSPEC_MEMBER names. SYCLSPEC_CASES is defined above this text.
#include <cstdlib>

inline int syclspec_call(int (*example)(), int, char**) { return example(); }
inline int syclspec_call(int (*example)(int, char**), int argc, char** argv) { return example(argc, argv); }

#define SYCLSPEC_CASE(number) \
  case number:                \
    return syclspec_call(syclspec_member_##number::main, argc, argv);

int main(int argc, char** argv) {
  switch (std::atoi(std::getenv("SYCLSPEC_MEMBER"))) { SYCLSPEC_CASES }
  return EXIT_FAILURE;
}
