- insert:
    - id: dsh-companion-package
      name: dsh-companion-plugin
