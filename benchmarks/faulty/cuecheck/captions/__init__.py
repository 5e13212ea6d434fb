"""Review and repair subtitles, one episode per worker at a time."""

from dataclasses import dataclass
from multiprocessing import Pool

from . import model, rules, settings
from .registry import REGISTRY, load

__all__ = ["REGISTRY", "Repairer", "Review", "Reviewer", "rules"]


@dataclass
class Review:
    title: str
    cues: int
    findings: list
    paces: list

    @property
    def busiest(self):
        """The pace of the scene that is hardest to keep up with."""
        return max(self.paces, key=lambda pace: pace.words_per_minute)

    @property
    def clean_share(self):
        """The share of cues that no rule objects to."""
        return 1 - len({finding.at for finding in self.findings}) / self.cues


class Repairer:
    """Applies remedies until they stop changing anything."""

    def __init__(self, active, passes=3):
        self.active = active
        self.passes = passes

    def repair(self, episode):
        cues = model.loads(episode.source)
        for _ in range(self.passes):
            before = cues
            for rule in self.active:
                cues = rule.repair(cues)
            if cues == before:
                break
        return episode._replace(source=model.dumps(cues))


class Reviewer:
    """Holds the chosen rules and applies them to whole episodes."""

    def __init__(self, names):
        self.active = load(names)

    def review(self, episode):
        cues = model.loads(episode.source)
        findings = [finding for rule in self.active for finding in rule.check(cues)]
        paces = [model.Pace.of(scene) for scene in model.scenes(cues, settings.get("scene_break"))]
        return Review(episode.title, len(cues), sorted(findings), paces)

    def run(self, episodes, jobs):
        """Return the reviews before and after automatic repair."""
        repairer = Repairer(self.active)
        with Pool(jobs, initializer=settings.install, initargs=(settings.snapshot(),)) as pool:
            before = pool.map(self.review, episodes)
            repaired = pool.map(repairer.repair, episodes)
            after = pool.map(self.review, repaired)
        return before, after
