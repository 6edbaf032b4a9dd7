//! The policy that the benchmarks use: rules of the kinds that teams write.

const COMMANDS: &str = "git push --force,git reset --hard,git clean -fd,git branch -D,git stash drop,git filter-branch,\
    rm -rf,chmod 777,chown -R,dd,mkfs,shutdown,sudo,kill -9,crontab -r,kubectl delete,kubectl drain,kubectl apply,\
    helm uninstall,terraform destroy,terraform apply,docker system prune,docker push,npm publish,npm unpublish,\
    yarn publish,cargo publish,cargo yank,pip install,twine upload,gh repo delete,gh release delete,aws s3 rm,\
    aws ec2 terminate-instances,gcloud projects delete,az group delete,dropdb,redis-cli flushall,systemctl stop,iptables";
const OTHERS: [&str; 10] = [
    "FileWrite(.env*)",
    "FileWrite(*.lock, package-lock.json)",
    "FileWrite(.github/workflows/**)",
    "FileWrite(migrations/**) && !FileWrite(*.md)",
    "FileRead(~/.ssh/**, *.pem)",
    "Edit(vendor/**)",
    "GitPush(main, release/*)",
    "WebFetch(domain:paste.example)",
    "mcp__database__*",
    "Bash(curl * | sh)",
];

/// The command that rule `index` refuses. Past the first fifty, each is a variation of an earlier one.
pub fn command(index: usize) -> String {
    let command = COMMANDS.split(',').cycle().nth(index).unwrap_or_default();
    if index < 50 {
        command.to_owned()
    } else {
        format!("{command} target-{index}")
    }
}

pub fn yaml(hooks: usize) -> String {
    let rules = (0..hooks).map(|index| {
        let condition = OTHERS.get(index.wrapping_sub(40)).map_or_else(|| format!("Bash({}:*)", command(index)), |&other| other.to_owned());
        format!("  - name: rule-{index}\n    type: rule\n    events: [PreToolUse]\n    if: \"{condition}\"\n    decision: deny\n    message: Ask the platform team.\n")
    });
    std::iter::once("hooks:\n".to_owned())
        .chain(rules)
        .collect()
}
