#![allow(warnings, clippy::all, missing_docs)]
#[path = "carriers/yard.rs"]
mod yard;
use yard::*;
use keel_sandbox::{Kind, Flat};
use keel_server::contact::WalkInput;
use std::time::Instant;
fn mob(y:&mut Yard,p:Vec3)->Uuid{y.game.spawn(&overworld(),Kind::Mob{wanders:false},p,Vec3::zeros()).unwrap()}
fn act(y:&Yard,m:Uuid)->Actor{y.game.entity(m).unwrap().1.actor.clone()}
fn show(y:&Yard,t:&str,m:Uuid){let a=act(y,m);println!("{t}: feet {:.3?} berth {:.3?}",a.walker.feet,a.berth.map(|b|(b.carrier.generation,b.local,b.hold)));}
fn fast(o:&mut Options){o.server.limits=Limits::HARD_CAPS;}
#[test] fn between_two(){
 for speed in [0.1,1.0,8.0]{
 let mut y=Yard::with(fast).around([0,0,0]);
 y.fill([-20,63,-2],[20,63,2],"stone");
 let a=y.raft([-5,64,-1],[-5,66,1]); let b=y.raft([5,64,-1],[5,66,1]);
 let m=mob(&mut y,vec(2.0,64.0,0.5)); let n=mob(&mut y,vec(-2.0,64.0,0.5)); y.run(3);
 let mut last=vec![];
 for _ in 0..60{last=y.drive_all(&[(a,slide(speed,0.,0.)),(b,slide(-speed,0.,0.))]);}
 println!("{speed} {:?} {:?} {:?}",y.position(a),y.position(b),last.iter().map(|m|(m.fraction,m.end.clone())).collect::<Vec<_>>()); show(&y,"m",m); show(&y,"n",n);
 println!("{:?}",y.drive_all(&[(a,slide(speed,0.,0.)),(b,slide(speed,0.,0.))]).iter().map(|m|(m.fraction,m.end.clone())).collect::<Vec<_>>());
 }}
#[test] fn door(){
 let mut y=Yard::new().around([0,0,0]);
 y.fill([0,64,0],[4,64,4],"oak_planks"); y.set([2,65,2],"oak_trapdoor[half=bottom,open=true]");
 y.set([0,65,0],"oak_planks");
 let a=y.lift([0,64,0],[4,65,4]); let m=mob(&mut y,vec(2.5,65.0,2.4)); y.run(3); y.sail(a,step(vec(0.3,0.,0.),3.),10);
 let c=y.cell_id(a,[2,1,2]); println!("{:?}",y.ask(|s,h|s.use_cell(h,GAME,c)));
 for _ in 0..4{println!("{:?}",y.drive(a,step(vec(0.3,0.5,0.),3.)).end);show(&y,"m",m);}
 y.game.steer(m,WalkInput{forward:1,..Default::default()}).unwrap(); y.run(6); show(&y,"out",m);
}
#[test] fn tilt(){
 for deg in [1.0f64,5.0,45.0]{
 let mut y=Yard::with(fast).around([0,0,0]);
 y.fill([0,64,0],[6,68,6],"oak_planks"); for p in cuboid([1,65,1],[5,67,5]){y.set_block(&overworld(),p.into(),None).unwrap();}
 let a=y.lift([0,64,0],[6,68,6]); let m=mob(&mut y,vec(3.5,65.0,3.5));
 let i=y.game.spawn(&overworld(),Kind::Item(stack("coal",1)),vec(2.,65.,2.),Vec3::zeros()).unwrap(); y.run(3);
 let s=Step::new(Vec3::zeros(),vec(1.,0.3,0.5).normalize()*deg.to_radians()*0.9999,&Limits::HARD_CAPS).unwrap();
 let mut stuck=0; for _ in 0..400{ if y.drive(a,s).end!=End::Clear{stuck+=1} }
 println!("{deg}: stuck {stuck}"); show(&y,"m",m); show(&y,"i",i);
 }}
#[test] fn fast_rider(){
 let mut y=Yard::with(fast).around([0,0,0]);
 let a=y.raft([0,64,0],[9,64,9]); let m=mob(&mut y,vec(9.0,65.0,9.0)); y.run(3);
 y.join(PLAYER,&overworld(),vec(5.,65.,5.)).unwrap(); y.run(3);
 for s in [step(vec(8.,0.,0.),45.),slide(0.,-8.,0.),slide(0.,8.,0.),slide(0.,0.,8.)]{ let mut p=0; for t in 0..30{ if t==5{y.game.steer(PLAYER,WalkInput{jump:true,..Default::default()}).unwrap();} if y.drive(a,s).end!=End::Clear{p+=1}} println!("notclear {p}"); show(&y,"m",m); show(&y,"p",PLAYER);}
}
#[test] fn item_under_lift(){
 let mut y=Yard::new().around([0,0,0]); y.fill([-2,63,-2],[5,63,5],"stone");
 let a=y.raft([0,66,0],[2,66,2]); let i=y.game.spawn(&overworld(),Kind::Item(stack("coal",1)),vec(1.,64.,1.),Vec3::zeros()).unwrap(); y.run(2);
 for _ in 0..3{println!("{:?}",y.drive(a,slide(0.,-1.,0.)));}
}
#[test] fn one_cell(){
 let mut y=Yard::new().around([0,0,0]);
 for s in ["torch","water","oak_button","white_carpet"]{ y.set([0,64,0],s); let a=y.try_lift([0,64,0],[0,64,0]); println!("{s} {a:?}"); let Ok(a)=a else {continue};
 y.run(2); println!("{:?}",y.drive(a,slide(1.,0.,0.)).end); for _ in 0..500{y.drive(a,slide(0.,-1.,0.));} println!("{:?} {:?}",y.position(a),y.ask(|s,h|s.destroy(h,GAME,a))); y.run(3); println!("items {}",y.items()); }
}
#[test] fn landing_on_carrier_or_actor(){
 let mut y=Yard::new().around([0,0,0]);
 let a=y.raft([0,64,0],[2,64,2]); y.run(2);
 y.fill([0,64,0],[2,64,2],"stone"); println!("blocks set in carrier; drive {:?}",y.drive(a,slide(0.,1.,0.)));
 let b=y.try_lift([0,64,0],[2,64,2]); println!("{b:?}"); let b=b.unwrap(); y.run(2);
 println!("{:?}",y.drive_all(&[(a,slide(0.,1.,0.)),(b,slide(1.,0.,0.))]));
}
#[test] fn tight(){
 let mut y=Yard::with(|o|{o.server.quotas.chunks=6;o.server.quotas.turn_ticks=10;}).around([0,0,0]);
 let mut ids=vec![]; for i in 0..8{ y.fill([i*6-20,64,4],[i*6-18,64,6],"oak_planks"); let r=y.try_lift([i*6-20,64,4],[i*6-18,64,6]); println!("{r:?}"); if let Ok(r)=r{ids.push(r)} y.run(1);}
 let ms:Vec<_>=(0..8).map(|i|mob(&mut y,vec(i as f64*6.-18.5,65.,5.5))).collect();
 let mut moved=vec![0;ids.len()]; let mut errs=std::collections::BTreeMap::new();
 for t in 0..600{ for &id in &ids{ if let Err(e)=y.ask(|s,h|s.drive(h,GAME,id,slide(0.,0.,if t/40%2==0{0.5}else{-0.5}))){*errs.entry(e.to_string()).or_insert(0)+=1;} }
  for m in y.tick().unwrap().motions{ if m.fraction>0.{moved[ids.iter().position(|i|*i==m.carrier).unwrap()]+=1}} }
 println!("{moved:?} {errs:?}"); for m in ms{show(&y,"m",m)}
 for &id in &ids[..2]{ let mut n=0; let r=loop{ n+=1; let r=y.ask(|s,h|s.transfer(h,GAME,id,&nether(),Pose::at(vec(id.generation as f64*40.,70.,0.)).unwrap())); if !matches!(r,Err(Refusal::Paused(_)))||n>2000{break r} y.run(1)}; println!("transfer {n} {r:?}"); }
}
#[test] fn full_disk(){
 let mut y=Yard::with(|o|o.server.quotas.linger_ticks=2).around([0,0,0]);
 y.stock([0,64,0],"chest",[stack("coal",64)]); y.save().unwrap(); y.disk.set_full(true);
 let a=y.lift([0,64,0],[0,64,0]); let mut errs=0; let mut last=None;
 for _ in 0..200{ y.ask(|s,h|s.drive(h,GAME,a,slide(1.,0.,0.))).ok(); match y.tick(){Ok(r)=>{errs+=r.save_error.is_some() as u32;last=r.motions.first().cloned()},Err(e)=>errs+=1} }
 println!("{errs} {last:?}"); for _ in 0..20{y.tick().ok();} println!("{:?} save {:?}",y.residency(a),y.save());
 let mut ok=0; for _ in 0..20{ let r=y.ask(|s,h|s.drive(h,GAME,a,slide(1.,0.,0.))); if let Ok(r)=y.tick(){ok+=r.motions.iter().filter(|m|m.fraction>0.).count()} } println!("moves while full {ok} {:?}",y.residency(a));
 y.disk.set_full(false); for _ in 0..50{y.tick().ok();} println!("{:?}",y.residency(a)); y.restart(); assert_eq!(y.items(),64);
}
#[test] fn huge(){
 let mut y=Yard::with(|o|{fast(o);o.server.quotas.chunks_per_carrier=1024}).around([0,0,0]);
 y.fill([-50,64,-50],[50,73,50],"oak_planks"); let t=Instant::now(); let a=y.lift([-50,64,-50],[50,73,50]); println!("lift {:?}",t.elapsed());
 let m=mob(&mut y,vec(45.,74.,45.)); y.run(4); let t=Instant::now(); for _ in 0..8{println!("{:?}",y.drive(a,step(vec(8.,0.,0.),45.)).end);} println!("{:?}",t.elapsed()); show(&y,"m",m);
 let t=Instant::now(); for p in cuboid([0,0,0],[19,0,49]){let c=y.cell_id(a,p); y.ask(|s,h|s.mine(h,GAME,c,Spoils::Drop)).ok();} println!("1000 mined {:?}",t.elapsed());
 let t=Instant::now(); println!("{:?} {:?}",y.ask(|s,h|s.destroy(h,GAME,a)),t.elapsed()); let t=Instant::now(); y.run(2); println!("{:?} ents {}",t.elapsed(),y.world().entities().len());
}
#[test] fn chaos(){
 let n:u64=std::env::var("N").map_or(60,|s|s.parse().unwrap());
 let mut bad=0; for seed in 0..n{ if std::panic::catch_unwind(||one(seed)).is_err(){println!("seed {seed} failed");bad+=1; if bad>5{break}} } assert_eq!(bad,0);
}
fn request(s:&mut Server,h:&mut dyn Host,r:&mut fastrand::Rng,depth:u32)->Result<(),Refusal>{
 let ids=s.carriers(); let pos=BlockPos::new(r.i32(-3..3)*5,64,r.i32(-3..3)*5);
 let k=r.u32(0..12);
 if k<3||ids.is_empty(){ let mut a=Assembly::new(overworld(),Selection::Box(pos,BlockPos::new(pos.x+2,65,pos.z+2))); a.origin=Some(pos); if r.bool(){a.uuid=Some(Uuid::from_u128(r.u128(1..4)))} return s.assemble(h,GAME,&a).map(drop)}
 let id=ids[r.usize(..ids.len())]; let id2=ids[r.usize(..ids.len())];
 match k{
 3|4=>s.disassemble(h,GAME,id).map(drop),
 5|6=>{let d=if r.u8(..3)==0{nether()}else{overworld()}; let g=id.generation as i32; let p=if r.bool(){vec(pos.x as f64,64.,pos.z as f64)}else{vec((g%7*16) as f64,80.,0.)}; s.transfer(h,GAME,id,&d,Pose::new(p,vec(0.5,0.5,0.5),Rotation::IDENTITY).unwrap())},
 7|8=>{ s.wake(id); s.wake(id2); let (Some(a),Some(b))=(CellId::of(s.carrier(id)?,BlockPos::new(0,1,0)),CellId::of(s.carrier(id2)?,BlockPos::new(0,1,0))) else {return Ok(())}; s.move_items(h,GAME,&Endpoint::Cell(a,Reach::All),&Endpoint::Cell(b,Reach::All),r.u32(1..99)).map(drop)},
 9=>s.drive(h,GAME,id,slide(0.,0.,1.)),
 _ if depth<3=>s.transaction(h,|s,h|{for _ in 0..r.u32(1..6){let _=request(s,h,r,depth+1);} if r.bool(){Err(Refusal::Changed)}else{Ok(())}}),
 _=>Ok(()) }
}
fn one(seed:u64){
 let mut r=fastrand::Rng::with_seed(seed);
 let mut y=Yard::with(|o|{fast(o);o.autosave_ticks=13; let q=&mut o.server.quotas; q.linger_ticks=r.u64(0..8) as _; if seed%2==0{q.chunks=r.usize(4..30) as _;q.turn_ticks=r.u64(1..9) as _;} o.server.save_interval_ticks=5;});
 y.attend(chunks([-1,-1],[1,1]));
 for i in -3..3{for j in -3..3{ if r.bool(){y.fill([i*5,64,j*5],[i*5+2,64,j*5+2],"oak_planks"); y.stock([i*5,65,j*5],"barrel",[stack("coal",50)]); mob(&mut y,vec(i as f64*5.+2.,65.,j as f64*5.+2.));}}}
 y.save().unwrap(); let total=y.items(); let mut full=false;
 for t in 0..300{
  for _ in 0..r.u32(0..4){ let _=y.ask(|s,h|request(s,h,&mut r,0)); }
  for id in y.server.carriers(){ if id.generation%3==0&&r.bool(){ let v=vec(r.f64()-0.5,(r.f64()-0.5)*0.1,r.f64()-0.5)*4.; let st=Step::new(v,vec(r.f64()-0.5,r.f64()-0.5,r.f64()-0.5)*0.3,&Limits::HARD_CAPS).unwrap(); let _=y.ask(|s,h|s.drive(h,GAME,id,st)); } }
  let _=y.tick();
  match r.u32(..60){ 0=>{full=!full;y.disk.set_full(full)}, 1 if !full=>{y.restart();y.attend(chunks([-1,-1],[1,1]));}, 2=>{let _=y.park(&nether());}, 3..=6=>{let _=y.unpark(&nether());}, 7 if !full=>assert_eq!(y.items(),total,"tick {t}"), _=>{} }
 }
 y.disk.set_full(false); let _=y.unpark(&nether());
 let area=chunks([-1,-1],[1,1]); y.force(&overworld(),area,ChunkStatus::Absent).unwrap(); y.server.watch(Uuid::from_u64_pair(-1i32 as u64,-1i32 as u64),None);
 for _ in 0..400{let _=y.tick();}
 for id in y.server.carriers(){assert_eq!(y.residency(id),State::Dormant);}
 for d in [overworld(),nether()]{assert_eq!(y.game.dimension(&d).unwrap().loaded_chunks().len(),0,"leak in {d}");}
 y.restart(); assert_eq!(y.items(),total);
}

#[path = "carriers/transfers.rs"] mod transfers;
impl Yard { pub fn mob(&mut self,p:Vec3)->Uuid{mob(self,p)} pub fn feet(&self,m:Uuid)->Vec3{act(self,m).walker.feet} pub fn local(&self,m:Uuid,d:CarrierId)->Vec3{self.carrier(d).pose().local_from_world(self.feet(m))} pub fn hold(&self,m:Uuid)->Option<Hold>{act(self,m).berth.map(|b|b.hold)} }
#[test] fn edge_rider_no_lookahead(){
 for (cpc,speed) in [(4,0.1),(4,1.0),(2,0.1)]{
 let mut y=Yard::with(|o|o.server.quotas.chunks_per_carrier=cpc); y.attend(chunks([0,0],[0,0]));
 let a=y.raft([4,64,2],[8,64,12]); let m=mob(&mut y,vec(9.25,65.,8.)); y.run(3); let mut e=std::collections::BTreeMap::new();
 for _ in 0..400{*e.entry(format!("{:?}",y.drive(a,slide(speed,0.,0.)).end).chars().take(18).collect::<String>()).or_insert(0)+=1;}
 println!("{:?} {e:?}",y.position(a)); show(&y,"m",m);
 }}
#[test] fn long_ship_turn(){
 for len in [80,100,120,160]{
 let mut y=Yard::new(); y.attend(chunks([-8,-1],[8,1])); y.fill([-len/2,64,0],[len/2,64,8],"oak_planks");
 let asm=Assembly::new(overworld(),Selection::Box([-len/2,64,0].into(),[len/2,64,8].into())); let a=y.ask(|s,h|s.assemble(h,GAME,&asm)).unwrap(); y.run(3);
 let mut n=0; let mut last=End::Clear; for _ in 0..60{ last=y.drive(a,step(vec(0.,0.,0.),5.)).end; if last==End::Clear{n+=1} }
 let mut b=0; for _ in 0..5{ if y.drive(a,step(vec(0.,0.,0.),-5.)).end==End::Clear{b+=1} }
 println!("{len}: {n} {last:?} back {b}");
 }}
#[test] fn flung(){
 let mut y=Yard::with(|o|{fast(o);o.server.quotas.chunks_per_carrier=16000}); y.attend(chunks([0,0],[13,0]));
 let a=y.raft([0,64,0],[200,64,0]); y.join(PLAYER,&overworld(),vec(200.5,65.,0.5)).unwrap(); y.run(3);
 y.game.steer(PLAYER,WalkInput{forward:1,..Default::default()}).unwrap();
 for _ in 0..40{ y.drive(a,step(vec(0.,0.,0.),45.)); if act(&y,PLAYER).berth.is_none(){break} }
 println!("{:?}",act(&y,PLAYER).walker); y.run(30); println!("{:?}",act(&y,PLAYER).walker); y.restart(); println!("{:?}",y.join(PLAYER,&overworld(),vec(0.,65.,0.)));
}

#[test]
fn a_refused_placement_leaves_the_carrier_as_small_as_it_was() {
    let mut yard = Yard::new().around([0; 3]);
    let id = yard.raft([4, 64, 4], [6, 64, 6]);
    let (far, torch) = (BlockPos::new(127, 0, 127), yard.cell("torch", None));
    for _ in 0..2 {
        let refused = yard.ask(|server, host| server.place(host, GAME, id, far, &torch));
        assert_eq!(refused, Err(Pause::TooManyChunks(81).into()));
        yard.run(3);
    }
    yard.sail(id, slide(1.0, 0.0, 0.0), 20);
}

#[test]
fn a_carrier_that_is_found_unfit_as_an_obstacle_never_takes_tickets() {
    let mut yard = Yard::new().around([0; 3]);
    let rammer = yard.raft([4, 64, 4], [4, 64, 4]);
    yard.set([8, 64, 4], "ballast:pump");
    let unfit = yard.lift([8, 64, 4], [8, 64, 4]);
    yard.options.removed_mods = vec!["ballast".into()];
    yard.restart();
    yard.server.wake(rammer);
    yard.run(3);
    yard.ask(|server, host| server.drive(host, GAME, rammer, slide(1.0, 0.0, 0.0))).unwrap();
    assert_eq!(yard.tick().unwrap().quarantined, [unfit.uuid]);
    yard.ask(|server, host| server.destroy(host, GAME, rammer)).unwrap();

    yard.server.watch(PLAYER, Some(Place { dimension: overworld(), area: chunks([0; 2], [0; 2]) }));
    yard.run(20);
    assert_eq!(yard.world().loaded_chunks(), []);
}

#[test]
fn a_save_interval_without_end_leaves_moves_to_explicit_saves() {
    let mut yard = Yard::with(|it| it.server.save_interval_ticks = u64::MAX).around([0; 3]);
    yard.counter([4, 64, 4], 0);
    let id = yard.lift([4, 64, 4], [4, 64, 4]);
    for _ in 0..5 {
        yard.ask(|server, host| server.drive(host, GAME, id, slide(1.0, 0.0, 0.0))).unwrap();
        assert_eq!(yard.tick().unwrap().counters.saved, 0);
    }
    yard.restart();
    yard.server.wake(id);
    yard.run(1);
    assert_eq!(yard.position(id).x, 9.0);
}
