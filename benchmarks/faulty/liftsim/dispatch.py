"""Controllers: each decides which car should answer a hall call."""


class Controller:
    """Gives the call to the cheapest car; subclasses define the cost."""

    def __init__(self, building):
        self.building = building

    def cost(self, car, passenger):
        raise NotImplementedError

    def assign(self, cars, passenger):
        return min(cars, key=lambda car: (self.cost(car, passenger), car.number))


class Rotation(Controller):
    """The installed relay logic: cars simply take turns."""

    def cost(self, car, passenger):
        return car.calls


class Zoned(Controller):
    """Each car looks after one band of upper floors."""

    def zone(self, floor):
        return (floor - 1) * self.building.cars // (self.building.floors - 1)

    def cost(self, car, passenger):
        upper = max(passenger.origin, passenger.destination)
        return abs(self.zone(upper) - car.number)


class Soonest(Controller):
    """Estimates when each car could reach the caller."""

    def cost(self, car, passenger):
        busy = max(0.0, car.clock - passenger.arrives)
        stops = {other.origin for other in car.waiting}
        stops.update(other.destination for other in car.waiting)
        stops.discard(passenger.origin)
        approach = self.building.travel_time(car.floor, passenger.origin)
        return busy + approach + len(stops) * self.building.model.door_seconds


class Nearest(Controller):
    """Sends the closest car that still has room on its next trip."""

    def cost(self, car, passenger):
        full_loads = len(car.waiting) // self.building.model.capacity
        return full_loads * self.building.floors + abs(car.floor - passenger.origin)


CONTROLLERS = {
    "rotation": Rotation,
    "zoned": Zoned,
    "nearest": Nearest,
    "soonest": Soonest,
}


def create(name, building):
    """Build a fresh controller for one simulation."""
    if name not in CONTROLLERS:
        raise ValueError(f"unknown controller: {name}")
    return CONTROLLERS[name](building)
