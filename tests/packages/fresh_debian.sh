#!/bin/sh
# fresh_debian.sh FOLDER [STAGE...]: checks a release in new Debian 12 roots under FOLDER, with a real model.
# Run it as root, after `./dev package`. The stages are `root` and `sudo`, which follow the README, and `packages`.
# The roots use this machine's mirrors, proxies and certificates.
set -eu

source=$(readlink -f "$(dirname "$0")/../..")
folder=$(readlink -f "${1:?name a folder for the roots}")
shift
[ $# -gt 0 ] || set -- root sudo packages
model=hf.co/HuggingFaceTB/SmolLM2-135M-Instruct
question="What is the capital of France?"

copy_settings() {
    for path in /etc/hosts /etc/resolv.conf /etc/pip.conf /usr/local/share/ca-certificates; do
        [ ! -e "$path" ] || cp -rL --parents "$path" "$1"
    done
    apt-config dump | grep -iE '^Acquire::https?::' >"$1/etc/apt/apt.conf.d/90outside" || true
    env | grep -E '^(HF_HUB_|HF_ENDPOINT|PIP_INDEX|PIP_TRUSTED|(HTTPS?|NO)_PROXY|(https?|no)_proxy)' >"$1/etc/environment" || true
    echo PIP_CERT=/etc/ssl/certs/ca-certificates.crt >>"$1/etc/environment"
}

make_root() {
    if [ ! -d "$folder/base" ]; then
        mirror=$(apt-get indextargets --format "\$(REPO_URI)" 'Codename: bookworm' | head -n 1)
        debootstrap --variant=minbase bookworm "$folder/unfinished" ${mirror:+"$mirror"} >/dev/null
        copy_settings "$folder/unfinished"
        mv "$folder/unfinished" "$folder/base"
    fi
    root=$folder/$1
    rm -rf --one-file-system "$root"
    cp -a "$folder/base" "$root"
}

# inside USER SCRIPT: the mounts end with the command.
inside() {
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --mount sh -ec 'mount --bind "$0" "$0"; mount --rbind /proc "$0/proc"; mount --rbind /dev "$0/dev"
        mount --rbind /sys "$0/sys"; exec chroot "$0" su - "$1" -c "set -ex; $2"' "$root" "$1" "$2"
}

apt_install() {
    inside root "apt-get -qq update; DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends $* >/dev/null"
}

# follow_readme USER HOME
follow_readme() {
    mkdir "$root$2/tenon"
    git -C "$source" archive HEAD | tar -xC "$root$2/tenon"
    inside root "chown -R $1 $2"
    # shellcheck disable=SC2016 # the fences of Markdown
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$source/README.md" >"$root/commands"
    inside "$1" "cd tenon; sh -ex /commands"
}

try_packages() {
    cp -r "$source/build/packages" "$root/packages"
    python3 -m pip wheel --quiet --wheel-dir "$root/packages" "$source"
    apt_install /packages/tenon_*.deb
    inside root "tenon run $model '$question' --temp 0 | grep Paris; tenon convert $model -o /model.gguf"

    apt_install gcc libc6-dev pkg-config '/packages/tenon-*.deb'
    inside root "cc /usr/share/doc/tenon/docs/examples/chat.c \$(pkg-config --cflags --libs tenon) -o chat
        ./chat /model.gguf '$question' | grep .; tenon plugins | grep cuda13"
    inside root "dpkg --install /packages/tenon-cuda13_*.deb; dpkg --remove tenon-cuda12; dpkg --verify tenon-vulkan
        tenon plugins | grep -c backend- | grep -x 3; dpkg --purge tenon-cuda13 tenon-vulkan tenon-dev tenon"

    inside root "tar -xf /packages/tenon-[0-9]*.tar.gz; mv tenon /opt/moved
        /opt/moved/bin/tenon run /model.gguf '$question' --temp 0 | grep Paris"

    # In a root that has none of tenon's libraries.
    shared=$root
    make_root wheel
    cp "$shared/model.gguf" "$shared"/packages/*.whl "$root"
    apt_install python3-venv
    inside root "python3 -m venv venv; venv/bin/pip install --quiet --no-index /*.whl
        venv/bin/python -c \"import tenon
print(tenon.Context(tenon.Model('/model.gguf')).chat('$question', temperature=0).text())\" | grep Paris"
}

for stage; do
    make_root "$stage"
    case $stage in
    root) follow_readme root /root ;;
    sudo)
        apt_install sudo
        inside root "useradd --create-home user; echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user"
        follow_readme user /home/user
        ;;
    packages) try_packages ;;
    *) exit 2 ;;
    esac
    echo "passed: $stage"
done
