import json
import os
import random

import cellwright

TRADERS, GOLD, ITEMS = 40, 1000, 5
DEALS_PER_TICK = 5


class SecondThoughts(Exception):
    pass


def tell(**fields):
    os.write(1, json.dumps(fields).encode() + b"\n")


def every(type):
    return [each for each in cellwright.entities.values() if each.className == type]


def open_market(type, create):
    traders = every(type)
    tell(found={key_of(each): [each.gold, list(each.items), each.deals] for each in traders})
    for number in range(0 if traders else TRADERS):
        items = range(number * ITEMS, (number + 1) * ITEMS)
        trader = create(number=number, gold=GOLD, items=list(items))
        trader.writeToDB(confirmer(trader), autoLoad=True)
    cellwright.startTask(trade(type, None if traders else trader.writeToDB()))


def key_of(trader):
    return f"{trader.className} {trader.number}"


def confirmer(*traders):
    deals = {key_of(each): each.deals for each in traders}
    return lambda ok: tell(confirmed=deals) if ok else tell(refused=deals)


def hand_over(seller, buyer, may_back_out):
    price = random.randrange(1, 50)
    item = seller.items.pop(random.randrange(len(seller.items)))
    seller.gold += price
    seller.deals += 1
    if may_back_out and random.random() < 0.2:
        raise SecondThoughts
    buyer.items.append(item)
    buyer.gold -= price
    buyer.deals += 1


def deal(seller, buyer):
    if random.random() < 0.3:
        hand_over(seller, buyer, False)
        if random.random() < 0.5:
            buyer.writeToDB(confirmer(seller, buyer))
        return
    try:
        with cellwright.transaction(seller, buyer) as transaction:
            hand_over(seller, buyer, True)
    except SecondThoughts:
        return
    confirm = confirmer(seller, buyer)
    transaction.confirmed.add_done_callback(lambda done: confirm(done.result()))


async def trade(type, stored):
    if stored:
        await stored
    while True:
        traders = every(type)
        for _ in range(DEALS_PER_TICK if len(traders) > 2 else 0):
            seller, buyer = random.sample(traders, 2)
            if seller.items:
                deal(seller, buyer)
        if traders and random.random() < 0.2:
            leaver = random.choice(traders)
            id = leaver.databaseID
            leaver.destroy()
            cellwright.loadEntity(type, id)
        await cellwright.sleep()
