"""Outside anchors: RFC 3161 authorities and C2SP witnesses. None is contacted unless the user named it."""
