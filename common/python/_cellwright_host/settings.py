"""Every setting of world.toml. docs/settings.md and common/script/settings.h follow this table."""

Value = bool | int | float | str


class Setting:
    """The default gives the type: a float stands for any number, and an int for a whole one."""

    def __init__(
        self, default: Value, least: float = 0, most: float = 0, choices: tuple[str, ...] = ()
    ) -> None:
        self.default, self.least, self.most, self.choices = default, least, most, choices

    def allowed(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        if self.choices:
            return ", ".join(f'"{choice}"' for choice in self.choices) + ' or ""'
        if isinstance(self.default, str):
            return "text"
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{kind} from {self.least:,} to {self.most:,}"

    def check(self, value: object) -> Value | None:
        """The value in the setting's own type, or None if it is not allowed."""
        if isinstance(self.default, bool):
            return value if isinstance(value, bool) else None
        if self.choices:
            return value if isinstance(value, str) and value in ("", *self.choices) else None
        if isinstance(self.default, str):
            return value if isinstance(value, str) and "\0" not in value else None
        if isinstance(value, bool) or not isinstance(value, (int, float)):
            return None
        if not self.least <= value <= self.most:
            return None
        if isinstance(self.default, int):
            return int(value) if value == int(value) else None
        return float(value)

    def parse(self, text: str) -> Value:
        """Reads a --set value, where text needs no quotes. What it cannot read stays text."""
        if isinstance(self.default, bool):
            return {"true": True, "false": False}.get(text.lower(), text)
        if isinstance(self.default, str):
            is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
            return text[1:-1] if is_quoted else text
        for number in (int, float):
            try:
                parsed: Value = number(text)
                return parsed
            except ValueError:
                pass
        return text


SETTINGS = {
    "player": Setting(""),
    "extends": Setting("", choices=("stock",)),
    "level": Setting(""),
    "game": Setting("", choices=("quake", "quake2", "quake3")),
    "units_per_metre": Setting(32.0, 0.01, 10_000),
    "skill": Setting(1, 0, 3),
    "deathmatch": Setting(False),
    "assets": Setting("assets"),
    "tick_rate": Setting(10.0, 1, 1000),
    "max_entities": Setting(1_000_000, 1, 16_000_000),
    "max_clients": Setting(10_000, 0, 1_000_000),
    "dormancy": Setting(True),
    "huge_pages": Setting(True),
    "interest.radius": Setting(500.0, 0, 10_000),
    "interest.margin": Setting(5.0, 0, 10_000),
    "interest.cache_entities": Setting(1024, 0, 1_000_000),
    "interest.cache_seconds": Setting(120.0, 0, 86_400),
    "interest.vectorised": Setting(True),
    "movement.top_speed": Setting(20.0, 0, 100_000),
    "movement.tolerance": Setting(0.1, 0, 1000),
    "movement.jump_speed": Setting(8.5, 0, 1000),
    "movement.rewind_seconds": Setting(1.0, 0, 5),
    "movement.inputs_only": Setting(False),
    "net.bytes_per_second": Setting(65_536, 100, 1_000_000_000),
    "net.timeout_seconds": Setting(30.0, 0.1, 86_400),
    "net.calls_per_second": Setting(200, 1, 1_000_000),
    "net.thrifty_clients": Setting(100, 0, 1_000_000),
    "net.overload_levels": Setting(3, 0, 3),
    "net.allow_guests": Setting(False),
    "net.websocket": Setting(True),
    "net.origins": Setting(""),
    "net.trusted_proxies": Setting(""),
    "net.connections_per_address": Setting(256, 1, 1_000_000),
    "net.page": Setting(""),
    "admin.hosts": Setting(""),
    "log.format": Setting("text", choices=("text", "json")),
    "log.level": Setting("info", choices=("info", "warning", "error")),
    "accounts.allow_registering": Setting(False),
    "accounts.registrations_per_hour": Setting(60, 1, 1_000_000),
    "accounts.shortest_password": Setting(8, 1, 1024),
    "accounts.hash_threads": Setting(2, 1, 64),
    "accounts.token_keys": Setting(""),
    "accounts.token_audience": Setting(""),
    "accounts.token_seconds": Setting(300, 1, 86_400),
    "script.time_limit": Setting(2.0, 0, 86_400),
    "script.call_timeout": Setting(10.0, 0.001, 86_400),
    "script.venv": Setting(""),
    "store.url": Setting(""),
    "store.shutdown_seconds": Setting(20.0, 0.1, 3600),
    "cluster.lease_seconds": Setting(1.2, 0.5, 3600),
    "cluster.least_load": Setting(0.02, 0, 1000),
    "cluster.first_border_x": Setting(128.0, -10_000_000, 10_000_000),
    "cluster.first_border_z": Setting(128.0, -10_000_000, 10_000_000),
    "cluster.margin": Setting(10.0, 0, 10_000),
    "cluster.ghost_distance": Setting(0.0, 0, 10_000),
    "cluster.handovers_per_tick": Setting(500, 1, 1_000_000),
    "cluster.drain_seconds": Setting(60.0, 0, 86_400),
    "cluster.name": Setting("cellwright"),
    "cluster.nats": Setting(""),
    "cluster.nats_credentials": Setting(""),
    "cluster.nats_ca": Setting(""),
    "cluster.nats_certificate": Setting(""),
    "cluster.nats_key": Setting(""),
}
