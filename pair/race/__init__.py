"""The pure parts of a race: its terms, its racers, the rubric and the words."""
