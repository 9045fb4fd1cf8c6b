import cellwright


class Start(cellwright.Entity):
    classnames = ("info_player_start", "info_player_deathmatch")
