project(
  'llcl',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
  ),
  '-DLLCL_VERSION="@0@"'.format(meson.project_version()),
  '-D_GNU_SOURCE',
  language: 'c',
)

libraries = [cc.find_library('m'), dependency('threads'), dependency('dl')]
foreach name : ['OpenCL', 'clFFT', 'gmp', 'libconfig', 'jansson', 'nettle', 'zlib']
  libraries += dependency(name, include_type: 'system')
endforeach
libraries += dependency('glib-2.0', version: '>= 2.72', include_type: 'system')

systemd = dependency('libsystemd', required: false, include_type: 'system')
libraries += systemd
add_project_arguments('-DHAVE_SYSTEMD=@0@'.format(systemd.found().to_int()), language: 'c')

doc_dir = get_option('datadir') / 'doc/llcl'

subdir('cl')
subdir('src')
llcl = executable('llcl', cli_sources, dependencies: core_dependency, install: true)
subdir('conf')
install_man('docs/llcl.1')
install_data('README.md', 'CHANGELOG.md', install_dir: doc_dir)
install_subdir('docs', install_dir: doc_dir, exclude_files: 'llcl.1')
subdir('tests')
