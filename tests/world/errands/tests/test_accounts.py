import cellwright
from cellwright import accounts
from cellwright.testing import LoginError, Sim, raises

PASSWORD = "correct horse"
WRONG = "the name or the password is wrong"
OPEN = {"accounts.allow_registering": True}


def finish(sim, future):
    for _ in range(100):
        if not future.done():
            sim.step()
    return future.result()


def refusal(sim, name, **how):
    try:
        sim.join(name, scripts=False, **how)
    except LoginError as error:
        return str(error)
    raise AssertionError(f"{name} got in")


def test_a_password_opens_its_own_account_alone():
    with Sim(latency=0.05, loss=0.2, duplicate=0.2) as sim:
        accounts.create("bob", "another one")
        finish(sim, accounts.create("ann", PASSWORD))
        assert refusal(sim, "ann", password="another one") == WRONG
        assert refusal(sim, "nobody", password=PASSWORD) == WRONG
        assert sim.join("ann", password=PASSWORD).player.loginName == "ann"


def test_a_refusal_takes_as_long_whether_or_not_the_name_exists():
    with Sim() as sim:
        finish(sim, accounts.create("ann", PASSWORD))
        ticks = []
        for name in ("ann", "nobody"):
            before = sim.stats["ticks"]
            refusal(sim, name, password="a guess")
            ticks.append(sim.stats["ticks"] - before)
        assert ticks[0] == ticks[1]


def test_a_guest_never_has_a_name_with_an_account():
    with Sim() as sim:
        guest = sim.join("ann")
        finish(sim, accounts.create("ann", PASSWORD))
        sim.step(2)
        assert "now has an account" in guest.reason and guest.player.isDestroyed
        assert "has an account" in refusal(sim, "ann")
        guest = sim.join("bob")
        assert sim.join("bob", token=sim.token("bob")).player is not guest.player
        assert "now has an account" in guest.reason
        assert "has an account" in refusal(sim, "bob")
        assert refusal(sim, "bob", password=PASSWORD) == WRONG


def test_clients_register_only_where_they_may():
    with Sim() as sim:
        assert "does not let" in refusal(sim, "ann", password=PASSWORD, register=True)
    with Sim(settings=OPEN) as sim:
        assert "8 characters" in refusal(sim, "ann", password="ééééééé", register=True)
        sim.join("ann", password=PASSWORD, register=True).disconnect()
        assert "taken" in refusal(sim, "ann", password="someone else", register=True)
        sim.join("ann", password=PASSWORD, register=True).disconnect()
        sim.join("ann", password=PASSWORD)


def test_F38_a_wrong_secret_changes_nothing_for_a_player_who_is_cut_off():
    with Sim(settings=OPEN) as sim:
        ann = sim.join("ann", password=PASSWORD, register=True)
        ann.link.loss = 1
        refusal(sim, "ann", password="a wrong guess")
        refusal(sim, "ann", token=sim.token("ann")[:-2])
        refusal(sim, "ann")
        ann.link.loss = 0
        ann.player.stage = 5
        sim.settle()
        assert ann.active[ann.player.id]["stage"] == 5

        ann.link.loss = 1
        again = sim.join("ann", password=PASSWORD)
        assert again.player is ann.player

        again.link.loss = 1
        cut_at = cellwright.time()
        while not again.player.isDestroyed and cellwright.time() < cut_at + 60:
            refusal(sim, "ann", password="a wrong guess")
            sim.run(1)
        assert cellwright.time() - cut_at < 37


def test_a_token_expires_and_names_its_player():
    with Sim() as sim:
        token, stale = sim.token("ann"), sim.token("ann", seconds=5)
        assert "another name" in refusal(sim, "bob", token=token)
        sim.run(36)
        assert "expired" in refusal(sim, "ann", token=stale)
        sim.join("ann", token=token)


def test_scripts_know_how_a_player_came_in_from_login_to_logout():
    with Sim(settings=OPEN) as sim:
        import main

        sim.join("gus")
        sim.join("pam", password=PASSWORD, register=True)
        tom = sim.join("tom", token=sim.token("tom", role="judge"))
        assert [each.method for each in main.logins] == ["guest", "password", "token"]
        assert accounts.loginOf("tom").claims["role"] == "judge"
        assert accounts.loginOf("pam").claims == {}
        tom.disconnect()
        sim.run(1)
        assert tom.player.last_login.method == "token" and accounts.loginOf("tom") is None


def test_a_ban_drops_the_client_and_is_told_only_to_the_owner():
    with Sim(settings=OPEN) as sim:
        ann = sim.join("ann", password=PASSWORD, register=True)
        finish(sim, accounts.ban("ann", "cheating"))
        sim.step(2)
        assert ann.reason == "this account is banned: cheating" and ann.player.isDestroyed
        assert refusal(sim, "ann", password=PASSWORD) == ann.reason
        sim.join("tom", token=sim.token("tom"))
        finish(sim, accounts.ban("tom", "cheating"))
        assert refusal(sim, "tom", token=sim.token("tom")) == ann.reason
        assert refusal(sim, "ann", password="a guess") == WRONG
        finish(sim, accounts.unban("ann"))
        sim.join("ann", password=PASSWORD)
        finish(sim, accounts.ban("ann", seconds=20))
        assert "for another 1 min" in refusal(sim, "ann", password=PASSWORD)
        sim.run(20)
        sim.join("ann", password=PASSWORD)


def test_a_ban_at_any_moment_of_a_login_takes_effect():
    for ticks in range(8):
        with Sim() as sim:
            finish(sim, accounts.create("ann", PASSWORD))
            cellwright.later(None, ticks / 10, accounts.ban, "ann")
            try:
                sim.join("ann", password=PASSWORD, scripts=False)
            except LoginError:
                pass
            sim.run(2)
            assert "banned" in sim.clients[0].reason and sim.stats["players"] == 0


def test_reset_and_delete():
    with Sim(settings=OPEN) as sim:
        ann = sim.join("ann", password=PASSWORD, register=True)
        finish(sim, accounts.reset("ann", "a new one"))
        assert refusal(sim, "ann", password=PASSWORD) == WRONG and ann.reason is None
        ann = sim.join("ann", password="a new one")
        finish(sim, accounts.delete("ann"))
        sim.step(2)
        assert "deleted" in ann.reason
        assert refusal(sim, "ann", password="a new one") == WRONG
        sim.join("ann")


def test_changes_keep_their_order_and_failures_say_why():
    heard = []
    with Sim() as sim:
        for number in range(20):
            accounts.create(f"bot{number}", PASSWORD)
        accounts.ban("bot19", callback=lambda ok: heard.append(ok))
        accounts.create("bot0", None, lambda *answer: heard.append(answer))
        with raises(accounts.AccountError, "'ann' has no account"):
            finish(sim, accounts.reset("ann", PASSWORD))
        assert heard == [True, (False, "'bot0' has an account already")]
        for name, password in [("", "x"), ("a\nb", "x"), ("x" * 65, "x"), ("ann", "")]:
            with raises(ValueError):
                accounts.create(name, password)
        with raises(TypeError, "password"):
            accounts.create("ann", b"bytes")


def test_F31_a_token_works_once():
    with Sim() as sim:
        token = sim.token("ann")
        sim.join("ann", token=token).disconnect()
        assert "used already" in refusal(sim, "ann", token=token)
        sim.join("ann", token=sim.token("ann"))


def test_nobody_gets_in_unchecked_while_the_store_is_failing():
    with Sim(settings=OPEN) as sim:
        sim.store.failure = "disk full"
        created = accounts.create("bob", PASSWORD)
        assert "cannot reach its accounts" in refusal(sim, "ann", token=sim.token("ann"))
        assert not created.done()
        sim.store.failure = None
        finish(sim, created)
        sim.join("bob", password=PASSWORD)
        sim.run(1)
        assert accounts.loginOf("ann") is None and sim.stats["players"] == 1
