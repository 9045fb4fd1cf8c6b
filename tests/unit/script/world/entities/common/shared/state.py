imports = []
