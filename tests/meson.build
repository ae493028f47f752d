# Compiled kernels are kept from run to run, and shared by all tests and all build folders.
# Unit tests use only PoCL's own cache, since asking it for a binary compiles a kernel once more.
cache = meson.project_source_root() / 'build-cache'
test_env = {
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'LLCL_BUILD': meson.project_build_root(),
  'POCL_CACHE_DIR': cache / 'pocl',
  'XDG_CACHE_HOME': cache,
  # The tests must not depend on the GPUs of the machine that they run on.
  'LLCL_SYSROOT': '/nonexistent',
  # clFFT deletes its plans through the wrong type.
  'ASAN_OPTIONS': 'verify_asan_link_order=0:new_delete_type_mismatch=0:exitcode=99',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leaks.supp',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1:exitcode=99',
}

shared_library('faulty_opencl', 'faults/faulty_opencl.c', dependencies: libraries)
shared_library('odd_files', 'faults/odd_files.c', dependencies: dependency('dl'))
shared_library('nvidia-ml', 'faults/mock_nvml.c', soversion: '1')
shared_library('mock_icd', 'faults/mock_icd.c', dependencies: dependency('glib-2.0', include_type: 'system'))
executable(
  'write_kernels',
  'faults/write_kernels.c',
  dependencies: core_dependency,
  link_args: '-Wl,--wrap=gpu_kernel_new,--wrap=gpu_finish',
)

numbers_test_source = custom_target(
  output: 'numbers_test_source.h',
  capture: true,
  command: [embed_kernels, 'numbers_test_source=', butterfly_files, files('unit/numbers_test.cl')],
)
numbers_test = executable(
  'numbers_test',
  ['unit/numbers_test.c', 'unit/support.c', kernel_sources, numbers_test_source],
  dependencies: core_dependency,
)
test('numbers', numbers_test, env: test_env, protocol: 'tap', suite: 'unit', timeout: 900)

sources_under_test = {'fuzz': settings_sources, 'against': files('../src/cli/against.c')}
foreach name : ['engine', 'math', 'plan', 'checkpoint', 'run', 'proof', 'work', 'fuzz', 'against', 'line_forms', 'recovery']
  program = executable(
    name + '_test',
    'unit' / name + '_test.c',
    'unit/support.c',
    sources_under_test.get(name, []),
    dependencies: core_dependency,
    link_args: name == 'run' ? '-Wl,--wrap=engine_square,--wrap=engine_read' : [],
  )
  arguments = name == 'engine' ? ['--skip-prefix', '/forms'] : []
  test(name, program, args: arguments, env: test_env, protocol: 'tap', suite: name == 'plan' ? 'plain' : 'unit', timeout: 900)
  if name == 'engine'
    # With a thread for each group, PoCL can run the forms in which groups wait for each other.
    crowd_env = test_env + {'POCL_MAX_PTHREAD_COUNT': '100'}
    test('forms', program, args: ['--run-prefix', '/forms'], env: crowd_env, protocol: 'tap', suite: 'plain', timeout: 900)
  endif
endforeach

# Under sanitizers these cannot run, or would take minutes to add nothing.
plain = ['kills', 'cudalucas', 'oclgrind', 'docs', 'install', 'arithmetic', 'cards', 'layout', 'waits']
foreach name : plain + ['faults', 'commands', 'queue', 'prp', 'files', 'folders', 'inputs', 'steering', 'handover', 'peers', 'setup']
  test(
    name,
    find_program('cli' / name + '.sh'),
    env: test_env,
    protocol: 'tap',
    suite: name in plain ? 'plain' : 'cli',
    timeout: 900,
  )
endforeach
