cw_library(cw_binding
  SOURCES
    binding.c
    calls.c
    channel.c
    entities_view.c
    in_place.c
    mailbox.c
    property.c
    replies.c
  USES cw_link cw_script cw_witness)
