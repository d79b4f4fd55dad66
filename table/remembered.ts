const MOST_REMEMBERED = 20_000;
const LONGEST_REMEMBERED = 200;

/** A pure function of a name that works each answer out once. Files of one kind bring the same names again and again. */
export function remembered<Answer>(answerFor: (name: string) => Answer): (name: string) => Answer {
  const answers = new Map<string, Answer>();
  return (name) => {
    const known = answers.get(name);
    if (known !== undefined || answers.has(name)) return known as Answer;
    const answer = answerFor(name);
    if (answers.size >= MOST_REMEMBERED) answers.clear();
    if (name.length <= LONGEST_REMEMBERED) answers.set(name, answer);
    return answer;
  };
}
