"""What scripts written for BigWorld and KBEngine need beyond `cellwright`. See docs/porting.md."""
