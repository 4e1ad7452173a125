// Makes time pass.

const SPEEDS = [1, 2, 5, 10, 20, 50].concat([2, 3, 4, 5, 6].flatMap((power) => [1, 3].map((it) => it * 10 ** power)));
// At the speed that a page starts with, a run plays for at most this long.
const PLAYING_TIME = 100;

const speedsFor = (length) => SPEEDS.filter((speed) => speed === 1 || (length / speed >= 4 && length / speed <= 2000));
const usualSpeed = (length) => SPEEDS.find((speed) => length / speed <= PLAYING_TIME) ?? SPEEDS.at(-1);

function togglePlay(view) {
  const isRunning = view.isPlaying || view.isFollowing;
  const isOver = view.time >= view.reached && view.runs.every((run) => run.hasEnded);
  view.seek(isOver && !isRunning ? 0 : view.time, { isPlaying: !isRunning });
}

function keepTime(view) {
  let [last, frame] = [null, null];
  const tick = (now) => {
    // A tab that was hidden goes on from where it was.
    const time = view.time + (view.speed * Math.min(now - (last ?? now), 250)) / 1000;
    const isAtEnd = time >= view.reached;
    [last, frame] = [now, requestAnimationFrame(tick)];
    view.seek(time, { isPlaying: !isAtEnd, isFollowing: isAtEnd && !view.runs[0].hasEnded });
  };
  view.watch(() => [view.isPlaying], () => {
    cancelAnimationFrame(frame);
    [last, frame] = [null, view.isPlaying ? requestAnimationFrame(tick) : null];
  });
}

// Of the attackers whose time has come and whose motes are followed, the one that acted first.
function firstAttack(view) {
  const attacks = view.runs.flatMap((run) =>
    run.attackers
      .filter((it) => it.start_s <= run.reached && it.motes[0] < run.stage.tracked)
      .map((attacker) => ({ run, attacker, time: attacker.score.first_act_s ?? Infinity })));
  const [first] = attacks.sort((a, b) => a.time - b.time || a.attacker.start_s - b.attacker.start_s);
  return first && { ...first, time: Math.min(first.time === Infinity ? first.attacker.start_s : first.time, first.run.reached) };
}

// Where a finished run opens: when attackers were destroying most, or else at the first catch, or
// else at its end.
function worstMoment(run) {
  const destroyed = run.stills.map((still) => still.totals.lost.attack ?? 0);
  const rises = destroyed.map((total, index) => total - (destroyed[index - 1] ?? 0));
  const most = Math.max(...rises);
  return most > 0 ? run.stills[rises.indexOf(most)].at : Math.min(run.reached, ...run.attackers.map((it) => it.caught));
}
