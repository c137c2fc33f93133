#!/usr/bin/env bash
# The measurements of scripts/bench, which runs this in the sandbox: measure.sh BINARY [GROUP...]
set -euo pipefail

ROUNDS=5
# Loading a locale would slow the baselines, and Mosaic loads none.
export LC_ALL=C
mkdir "$HOME/bin"
cp "$1" "$HOME/bin/mosaic"
shift
PATH=$HOME/bin:$PATH
cd "$HOME"
home=$HOME/.config/mosaic
mosaic init --non-interactive >/dev/null 2>&1

# race HYPERFINE_ARGUMENT...: times named commands in turn, round after round, so that all meet the same noise.
race() {
  local round
  sync
  for ((round = 0; round < ROUNDS; round++)); do
    hyperfine --shell=none --style=none --export-csv round.csv "$@" 2>round.log || { cat round.log >&2 && exit 2; }
    tail -n +2 round.csv >>times.csv
  done
}

# The median over the rounds of a command's median, in milliseconds.
ms() { awk -F, -v name="$1" '$1 == name { print $4 * 1000 }' times.csv | sort -g | sed -n "$((ROUNDS / 2 + 1))p"; }

# row WORK MOSAIC_NAME OTHER_NAME OTHER_LABEL at-most|faster|none [FACTOR]
row() {
  awk -v work="$1" -v ours="$(ms "$2")" -v other="$(ms "$3")" -v label="$4" -v kind="$5" -v factor="${6:-}" '
    function time(t) { return sprintf(t < 10 ? "%.2f ms" : t < 100 ? "%.1f ms" : "%.0f ms", t) }
    BEGIN {
      ratio = kind == "at-most" ? ours / other : other / ours
      result = sprintf(ratio < 100 ? "%.2fx" : "%.0fx", ratio) (kind == "at-most" ? " the time" : " faster")
      target = kind == "at-most" ? "at most " factor "x" : factor "x faster"
      target = target ((kind == "at-most" ? ratio <= factor : ratio >= factor) ? ": met" : ": **missed**")
      printf "| %s | %s | %s %s | %s | %s |\n", work, time(ours), label, time(other), result, factor == "" || kind == "none" ? "" : target
    }'
}

# make_source COUNT: a framework of that many files of about 4 KiB, 50 to a folder, in source-COUNT.
make_source() {
  [[ ! -d source-$1 ]] || return 0
  mkdir -p "source-$1/defaults"
  seq -f "source-$1/guides/part-%g" 0 $((($1 - 1) / 50)) | xargs mkdir -p
  awk -v count="$1" 'BEGIN {
    for (file = 0; file < count; file++) {
      path = "source-" count (file ? "/guides/part-" int(file / 50) "/guide-" file ".md" : "/defaults/CONSTITUTION.md")
      for (line = 0; line < 64; line++)
        printf "Rule %02d of file %04d: say what you ran and what it showed you.\n", line, file >path
      close(path)
    }
  }'
}

mosaic_command() { echo "mosaic --home $HOME/mosaic-$1 upgrade --source $HOME/source-$1"; }
chezmoi_command() {
  echo "chezmoi apply --source $HOME/source-$1 --destination $HOME/chezmoi-$1/files --persistent-state $HOME/chezmoi-$1/state"
}
rsync_command() { echo "rsync --archive $HOME/source-$1/ $HOME/rsync-$1/"; }

# Fails unless a tool really installed the source, so that doing nothing cannot win.
check_installed() { diff -r "source-$1/guides" "$2/guides"; }

group_start() {
  # The launch is timed to the end of a stand-in harness that does nothing, so it includes that start too.
  ln -sf /bin/true bin/claude
  local layers=("$home"/{CONSTITUTION,AGENTS,runtime/claude/RUNTIME,SOUL,USER,TOOLS}.md)
  race --warmup 20 --runs 300 -n cat "cat ${layers[*]}" -n compose 'mosaic compose-contract claude' -n launch 'mosaic claude'
  row 'compose-contract' compose cat 'cat of the layers' at-most 2
  row 'a launch, with a stand-in harness' launch cat 'cat of the layers' at-most 3
}

# linked_user NAME: makes a user of its own with every harness linked, each a stand-in, and prints its folder.
linked_user() {
  local user=$HOME/$1 harness
  for harness in "$home"/runtime/*/; do ln -sf /bin/true "bin/$(basename "$harness")"; done
  mkdir "$user"
  HOME=$user mosaic init --non-interactive >/dev/null 2>&1
  HOME=$user mosaic link >/dev/null 2>&1
  echo "$user"
}

cat_layers() { echo "sh -c 'cat $(echo "$1"/.config/mosaic/{CONSTITUTION,AGENTS,runtime/claude/RUNTIME,SOUL,USER,TOOLS}.md)'"; }

# settle USER: starts a session, and another once the files are old enough for a start to keep what it has found.
settle() {
  HOME=$1 mosaic claude
  sleep 3
  HOME=$1 mosaic claude
}

# make_skills FOLDER FIRST COUNT: skills of 6 KiB, with descriptions of 250 characters.
make_skills() {
  local skill
  make_source 60
  local description body
  description=$(head -n 4 source-60/guides/part-0/guide-1.md | tr '\n:' '  ')
  body=$(head -c 6144 <(cat source-60/guides/part-0/guide-{1,2}.md))
  seq -f "$1/skill-%g" "$2" $(($2 + $3 - 1)) | xargs mkdir -p
  for ((skill = $2; skill < $2 + $3; skill++)); do
    printf -- '---\nname: skill-%s\ndescription: %s\n---\n%s' $skill "$description" "$body" >"$1/skill-$skill/SKILL.md"
  done
}

# Fails unless links lead to every skill, so that leaving some out cannot win.
check_skills() { [[ $(find -L "$1"/.{claude,codex}/skills/mosaic -name SKILL.md | wc -l) == $(($2 * 2)) ]]; }

group_linked() {
  local user
  user=$(linked_user linked-user)
  settle "$user"
  HOME=$user race --warmup 20 --runs 200 -n cat-linked "$(cat_layers "$user")" -n linked "sh -c 'mosaic claude'"
  row 'a repeated launch, all linked' linked cat-linked 'cat of the layers' at-most 3
  make_skills "$user/.config/mosaic/skills" 0 200
  settle "$user"
  HOME=$user race --warmup 20 --runs 100 -n cat-skills "$(cat_layers "$user")" -n skills "sh -c 'mosaic claude'"
  check_skills "$user" 200
  row 'the same with 200 skills' skills cat-skills 'cat of the layers' at-most 6
}

# lived_in_user SCALE: that many times 10 packs, 200 skills and 1,000 rules. Half of each is in the packs.
lived_in_user() {
  local user pack packs=$(($1 * 10))
  user=$HOME/lived-in-$1
  [[ ! -d $user ]] || return 0
  linked_user "lived-in-$1" >/dev/null
  for ((pack = 0; pack < packs; pack++)); do
    make_skills "packs-$1/team-$pack/skills" $((pack * 10)) 10
    make_rules "packs-$1/team-$pack/policy" $((pack * 5)) 5
    echo "Team $pack reviews every change." >"packs-$1/team-$pack/policy/review.md"
    HOME=$user mosaic pack add "$PWD/packs-$1/team-$pack" >/dev/null 2>&1
  done
  make_skills "$user/.config/mosaic/skills" $((packs * 10)) $((packs * 10))
  make_rules "$user/.config/mosaic/policy" $((packs * 5)) $((packs * 5))
  settle "$user"
  check_skills "$user" $((packs * 20))
  [[ $(HOME=$user mosaic guard list | grep -c ' rule-') == $((packs * 100)) ]]
}

group_lived() {
  local user=$HOME/lived-in-1 larger=$HOME/lived-in-10
  lived_in_user 1
  lived_in_user 10
  # `status` has a warning for this home, since harnesses cut a list of so many skills.
  local launch="sh -c 'mosaic claude'" status="sh -c 'mosaic status || test \$? = 1'"
  HOME=$user race --warmup 5 --runs 40 -n cat-lived "$(cat_layers "$user")" -n lived "$launch" -n status "$status"
  HOME=$larger race --warmup 1 --runs 5 -n lived-10 "$launch" -n status-10 "$status"
  HOME=$user race --runs 3 --prepare "rm -rf $user/.config/mosaic/.state/cache" -n lived-afresh "$launch"
  row 'the same with 10 packs, 200 skills and 1,000 rules' lived cat-lived 'cat of the layers' at-most 8
  row 'the same, with nothing cached' lived-afresh cat-lived 'cat of the layers' at-most
  row 'status on that home' status cat-lived 'cat of the layers' at-most 20
  row 'a launch on ten times that home' lived-10 lived 'that home' at-most 12
  row 'status on ten times that home' status-10 status 'that home' at-most 12
}

group_guard() {
  git init --quiet project
  printf '{"hook_event_name":"PreToolUse","cwd":"%s","tool_name":"Bash","tool_input":{"command":"%s"}}' \
    "$HOME/project" "git add -A && git commit -m 'Fix the parser' && cargo test 2>&1 | tail -n 20" >call.json
  race --warmup 20 --runs 300 --input call.json -n cat-call cat -n guard 'mosaic guard --harness claude'
  race --warmup 1 --runs 5 --input call.json -n safety-net 'cc-safety-net hook --coding-cli'
  row 'a guard decision' guard cat-call 'cat of its input' at-most 2
  row 'a guard decision' guard safety-net cc-safety-net none

  local user hook
  user=$(linked_user guarded-user)
  settle "$user"
  # This is the command in Claude Code's link. The script turns any failure of the guard into a denial.
  hook="/usr/bin/env /bin/sh $user/.claude/skills/mosaic/hooks/guard.sh"
  HOME=$user race --warmup 20 --runs 200 --input call.json -n cat-hook "/usr/bin/env /bin/sh -c cat" -n hook "$hook"
  [[ $(sed 's/cargo test/git push -n --no-verify/' call.json | HOME=$user sh -c "$hook" 2>&1) == *denied* ]]
  row 'the same, as a linked Claude Code starts it' hook cat-hook 'cat started so' at-most

  mosaic --home ruled init --non-interactive >/dev/null 2>&1
  make_rules ruled/policy 0 100
  race --warmup 20 --runs 100 --input call.json -n guard-afresh 'mosaic --home ruled guard --harness claude'
  MOSAIC_HOME=$HOME/ruled settle "$HOME"
  race --warmup 20 --runs 300 --input call.json -n cat-ruled cat -n guard-ruled 'mosaic --home ruled guard --harness claude'
  # The last rule has to hold, so that passing over the rules cannot win.
  [[ $(sed 's/cargo test/git task-99-9 --now/' call.json | mosaic --home ruled guard --harness claude 2>&1) == *rule-99-9* ]]
  row 'a guard decision, with 1,000 rules in 100 files' guard-ruled cat-ruled 'cat of its input' at-most 3
  row 'the same, from an edit of them until the next start' guard-afresh cat-ruled 'cat of its input' at-most
}

# make_rules FOLDER FIRST COUNT: files of 10 rules. Each has rules about git, as the timed call is.
make_rules() {
  mkdir -p "$1"
  awk -v folder="$1" -v first="$2" -v count="$3" 'BEGIN {
    for (file = first; file < first + count; file++) {
      path = folder "/team-" file ".toml"
      for (rule = 0; rule < 10; rule++) {
        command = (rule % 3 ? "tool-" file : "git") " task-" file "-" rule
        printf "[[rule]]\nid = \"rule-%d-%d\"\ngate = \"pipeline\"\n", file, rule >path
        printf "reason = \"This goes through the pipeline.\"\ninstead = \"Open a pull request.\"\n" >path
        printf "must-match = [\"%s --now\"]\n\n", command >path
        printf "[[rule.match]]\ncommand = [\"%s\"]\noption = [\"--now\"]\n\n", command >path
      }
      close(path)
    }
  }'
}

group_rescue() {
  git init --quiet large
  seq -f 'large/part-%g' 0 499 | xargs mkdir
  awk 'BEGIN { for (file = 0; file < 50000; file++) { path = "large/part-" int(file / 100) "/" file ".txt"; print file >path; close(path) } }'
  # Git reads a file again if it is as new as the index.
  sleep 2
  git -C large add .
  git -C large -c user.name=Bench -c user.email=bench@example.invalid -c gc.auto=0 -c maintenance.auto=false commit --quiet -m One
  local part
  for part in {0..19}; do seq "$part" 1000 >>"large/part-$part/$((part * 100)).txt"; done
  printf '{"cwd":"%s","tool_name":"Bash","tool_input":{"command":"git reset --hard"}}' "$HOME/large" >reset.json
  # The same files are not saved twice, so each run starts with no copies.
  race --warmup 3 --runs 10 --input reset.json --prepare "rm -rf $HOME/.local/state/mosaic/rescue" \
    -n git-status 'git -C large status' -n rescue 'mosaic guard --harness claude'
  [[ $(mosaic rescue list) == *'20 files'* ]]
  row 'saving 20 changed files of 50,000' rescue git-status 'git status' at-most 2
}

group_noop() {
  local count factor faster
  for count in 60 600 6000; do
    make_source $count
    mkdir -p "chezmoi-$count/files"
    race --warmup 2 --runs $((count == 6000 ? 3 : 15)) -n "noop-$count" "$(mosaic_command $count)" \
      -n "chezmoi-noop-$count" "$(chezmoi_command $count)" -n "rsync-noop-$count" "$(rsync_command $count)"
    for tree in "mosaic-$count" "chezmoi-$count/files" "rsync-$count"; do check_installed $count "$tree"; done
  done
  for count in 60 600; do
    factor=$((count == 60 ? 4 : 5))
    faster=$(for peer in chezmoi rsync; do echo "$(ms "$peer-noop-$count") $peer"; done | sort -g | awk 'NR == 1 { print $2 }')
    for peer in chezmoi rsync; do
      row "nothing to change, $count files" "noop-$count" "$peer-noop-$count" $peer \
        "$([[ $peer == "$faster" ]] && echo faster || echo none)" $factor
    done
  done

  mkdir -p rulesync/.rulesync/rules
  find source-60 -type f | while read -r file; do
    printf -- '---\ntargets: ["*"]\n---\n' | cat - "$file" >"rulesync/.rulesync/rules/${file##*/}"
  done
  race --warmup 1 --runs 2 -n rulesync "env -C rulesync rulesync generate --silent --targets claudecode --features rules"
  [[ $(find rulesync/.claude/rules -type f | wc -l) == 60 ]]
  row 'nothing to change, 60 files' noop-60 rulesync rulesync none
  row 'nothing to change, 6,000 files' noop-6000 noop-600 '600 files' at-most 12
}

# Earlier installs are moved away and not deleted: a file system is slow to reuse what was just freed.
fresh() { echo "sh -c 'mkdir -p $1 && mv $1 \$(mktemp -d) && mkdir -p $2 && sync'"; }

group_install() {
  local count
  for count in 60 600; do
    make_source $count
    race --runs 5 --prepare "$(fresh "mosaic-$count" .)" --prepare "$(fresh "chezmoi-$count" "chezmoi-$count/files")" \
      -n "install-$count" "$(mosaic_command $count)" -n "chezmoi-install-$count" "$(chezmoi_command $count)"
    for tree in "mosaic-$count" "chezmoi-$count/files"; do check_installed $count "$tree"; done
    row "first install, $count files" "install-$count" "chezmoi-install-$count" chezmoi faster $((count == 60 ? 5 : 8))
  done
  make_source 6000
  race --runs 2 --prepare "$(fresh mosaic-6000 .)" -n install-6000 "$(mosaic_command 6000)"
  row 'first install, 6,000 files' install-6000 install-600 '600 files' at-most 12
}

# A plugin of 14 skills, each with three supporting files, which both tools install and lock.
group_pack() {
  local skill file
  make_source 60
  mkdir -p plugin/.claude-plugin
  echo '{"name": "plugin"}' >plugin/.claude-plugin/plugin.json
  for skill in skill-{1..14}; do
    mkdir -p "plugin/skills/$skill"
    printf -- '---\nname: %s\ndescription: A skill.\n---\n' "$skill" |
      cat - source-60/guides/part-0/guide-{1,2}.md >"plugin/skills/$skill/SKILL.md"
    for file in 3 4 5; do cp "source-60/guides/part-0/guide-$file.md" "plugin/skills/$skill"; done
  done
  mosaic --home pack-start init --non-interactive >/dev/null 2>&1
  race --runs 2 --prepare "$(fresh mosaic-pack '. && cp -a pack-start mosaic-pack')" --prepare "$(fresh apm-pack apm-pack)" \
    -n pack "mosaic --home $HOME/mosaic-pack pack add $HOME/plugin" \
    -n apm "env -C apm-pack apm install --target claude $HOME/plugin"
  diff -r plugin/skills mosaic-pack/packs/plugin/skills
  diff -r plugin/skills apm-pack/.claude/skills
  row 'adding a pack of 14 skills from a folder' pack apm apm faster 20
}

group_memory() {
  # The difference sought is smaller than a shared machine's drift, so the two take many short turns.
  local name ROUNDS=41
  for name in empty full; do
    mosaic --home "$name" init --non-interactive >/dev/null 2>&1
  done
  mkdir full/memory
  seq -f 'full/memory/%g.md' 100000 | xargs touch
  race --warmup 5 --runs 25 -n empty 'mosaic --home empty upgrade' -n full 'mosaic --home full upgrade'
  # Two runs of one command differ by a few percent, so "no slower" allows a tenth.
  row 'nothing to change, 100,000 files in memory/' full empty 'with none' at-most 1.1
}

group_size() {
  make_source 600
  /usr/bin/time --format %M --output peak mosaic --home "$(mktemp -d)" upgrade --source source-600 >/dev/null
  size_row 'peak memory, installing 600 files' $(($(<peak) * 1024)) 16
  lived_in_user 1
  local command peak=0
  for command in claude status; do
    rm -rf lived-in-1/.config/mosaic/.state/cache
    HOME=$HOME/lived-in-1 /usr/bin/time --quiet --format %M --output peak mosaic $command >/dev/null || [[ $? == 1 ]]
    peak=$((peak > $(<peak) ? peak : $(<peak)))
  done
  size_row 'peak memory, a launch or status on the lived-in home' $((peak * 1024)) 24
  size_row 'the binary' "$(stat --format %s bin/mosaic)" 12
}

size_row() {
  awk -v what="$1" -v mib="$(($2 / 1024))" -v limit="$3" 'BEGIN {
    mib /= 1024
    printf "| %s | %.1f MiB | | | under %d MiB: %s |\n", what, mib, limit, mib < limit ? "met" : "**missed**"
  }'
}

[[ $# -gt 0 ]] || set -- start linked lived guard rescue noop install pack memory size
for group; do
  declare -F "group_$group" >/dev/null || { echo "error: no group is called '$group'" >&2 && exit 2; }
done
echo '| Work | Mosaic | Against | Result | Target |'
echo '|---|---|---|---|---|'
for group; do
  "group_$group"
done
