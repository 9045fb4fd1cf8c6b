cw_library(cw_link
  SOURCES account_message.c cell_state.c link.c mail.c mailbox.c
  USES cw_core cw_schema cw_wire)
