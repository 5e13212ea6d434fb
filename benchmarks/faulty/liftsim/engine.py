"""Moves the cars and records what the passengers experience."""

from dataclasses import dataclass, field

import dispatch
import traffic
from building import LOBBY

_timings = {}


def calibrate(timings):
    """Install the boarding and alighting times measured on site."""
    _timings.update(timings)


@dataclass
class Log:
    waits: list = field(default_factory=list)
    rides: list = field(default_factory=list)
    metres: float = 0.0


class Car:
    """Serves its calls in trips, each starting with the oldest call."""

    def __init__(self, number, building, log):
        self.number = number
        self.building = building
        self.log = log
        self.floor = LOBBY
        self.clock = 0.0
        self.calls = 0
        self.waiting = []

    def accept(self, passenger):
        self.calls += 1
        self.clock = max(self.clock, passenger.arrives)
        self.waiting.append(passenger)

    def stop_at(self, floor):
        self.log.metres += abs(floor - self.floor) * self.building.storey_height
        self.clock += self.building.travel_time(self.floor, floor)
        self.clock += self.building.model.door_seconds
        self.floor = floor

    def make_trip(self):
        direction = self.waiting[0].direction
        group = [p for p in self.waiting if p.direction == direction]
        group = group[: self.building.model.capacity]
        stops = {p.origin for p in group} | {p.destination for p in group}
        boarded = {}
        for floor in sorted(stops, reverse=direction < 0):
            self.stop_at(floor)
            for passenger in group:
                if passenger.destination == floor:
                    self.clock += _timings["alight"]
                    self.log.rides.append(self.clock - boarded[passenger])
                elif passenger.origin == floor:
                    self.clock += _timings["board"]
                    self.log.waits.append(self.clock - passenger.arrives)
                    boarded[passenger] = self.clock
                    self.waiting.remove(passenger)

    def run_until(self, moment):
        while self.waiting and self.clock < moment:
            self.make_trip()


def simulate(building, pattern, controller_name, seed):
    """Play one period through to its last passenger."""
    log = Log()
    cars = [Car(number, building, log) for number in range(building.cars)]
    controller = dispatch.create(controller_name, building)
    for passenger in traffic.generate(building, pattern, seed):
        for car in cars:
            car.run_until(passenger.arrives)
        controller.assign(cars, passenger).accept(passenger)
    for car in cars:
        car.run_until(float("inf"))
    return log
