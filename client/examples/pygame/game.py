"""Any world from above. The arrows walk, and space opens the nearest thing that can be opened."""

import argparse
import math
import sys
from typing import Any

import pygame
from cellwright.client import Client

SIZE = (640, 480)
PIXELS_PER_METRE = 24
SPEED = 5  # metres a second
GROUND, GRID, TEXT = (22, 27, 34), (36, 43, 53), (222, 228, 235)
PLAYER, ACTIVE, OPEN, CACHED = (88, 166, 255), (240, 160, 60), (90, 200, 120), (84, 92, 104)


def walk(player: Any, seconds: float) -> None:
    keys = pygame.key.get_pressed()
    east = keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]
    north = keys[pygame.K_UP] - keys[pygame.K_DOWN]
    if east or north:
        step = SPEED * seconds / math.hypot(east, north)
        x, y, z = player.position
        player.position = (x + east * step, y, z + north * step)


def open_nearest(client: Client) -> None:
    doors = [each for each in client.entities.values() if hasattr(each.cell, "open")]
    if doors:
        min(doors, key=lambda door: math.dist(door.position, client.player.position)).cell.open()


def draw(screen: pygame.surface.Surface, font: pygame.font.Font, client: Client) -> None:
    centre = client.player.position

    def on_screen(x: float, z: float) -> tuple[float, float]:
        return (SIZE[0] / 2 + (x - centre.x) * PIXELS_PER_METRE,
                SIZE[1] / 2 - (z - centre.z) * PIXELS_PER_METRE)

    def mark(entity: Any, colour: tuple[int, int, int]) -> None:
        x, y = on_screen(entity.position.x, entity.position.z)
        pygame.draw.circle(screen, colour, (x, y), 10)
        label = font.render(entity.className, True, colour)
        screen.blit(label, label.get_rect(midtop=(x, y + 13)))

    screen.fill(GROUND)
    for metres in range(-15, 16):
        x, y = on_screen(round(centre.x) + metres, round(centre.z) + metres)
        pygame.draw.line(screen, GRID, (x, 0), (x, SIZE[1]))
        pygame.draw.line(screen, GRID, (0, y), (SIZE[0], y))
    for entity in client.cachedEntities.values():
        mark(entity, CACHED)
    for entity in client.entities.values():
        mark(entity, OPEN if getattr(entity, "isOpen", False) else ACTIVE)
    mark(client.player, PLAYER)
    status = f"{len(client.entities)} in view. Arrows walk, space opens."
    screen.blit(font.render(status, True, TEXT), (10, 10))


def play(client: Client, screen: pygame.surface.Surface) -> None:
    font, clock = pygame.font.Font(None, 22), pygame.time.Clock()
    while True:
        seconds = clock.tick(60) / 1000
        for news in client.poll():
            if news.kind == "disconnected":
                sys.exit(news.value)
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            if event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE and client.player:
                open_nearest(client)
        if client.player:
            walk(client.player, seconds)
            draw(screen, font, client)
        pygame.display.flip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world", help="the world's folder, or what `cellwright pack` wrote")
    parser.add_argument("--connect", default="127.0.0.1:4000", metavar="HOST:PORT")
    parser.add_argument("--name", default="guest")
    parser.add_argument("--key", help="the server's public key; optional on loopback")
    options = parser.parse_args()
    pygame.display.init()
    pygame.font.init()
    with Client(options.world, options.name, key=options.key) as client:
        client.connect(options.connect)
        play(client, pygame.display.set_mode(SIZE))


if __name__ == "__main__":
    main()
