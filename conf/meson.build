install_data('llcl.conf', 'llcl.slurm', install_dir: doc_dir / 'examples')
install_data('llcl.bash', rename: 'llcl', install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('llcl.zsh', rename: '_llcl', install_dir: get_option('datadir') / 'zsh/site-functions')
configure_file(
  input: 'llcl.service.in',
  output: 'llcl.service',
  configuration: {
    'bindir': get_option('prefix') / get_option('bindir'),
    # Without libsystemd, llcl cannot say that it has started or is alive.
    'type': systemd.found() ? 'notify' : 'exec',
    'watchdog': systemd.found() ? '5min' : '0',
  },
  install_dir: 'lib/systemd/system',
)
install_data('llcl.sysusers', rename: 'llcl.conf', install_dir: 'lib/sysusers.d')
